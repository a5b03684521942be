import { useTranslation } from "react-i18next";
import { type Schemas, Section, TextLink } from "@/kit";
import { Said, useWhy } from "./Why";

export default function WhatNext({ run }: { run: Schemas["RunDetail"] }) {
  const { t } = useTranslation("insights");
  const story = useWhy(run.workflow, run.subscriber).data?.runs.find(
    (one) => one.run_id === run.id,
  );
  const line = story?.next ?? story?.lines.at(-1);
  if (!line || !run.subscriber) return null;
  const search = { tab: "why", subscriber: run.subscriber };
  return (
    <Section
      title={t(story?.next ? "why.next" : "why.inShort")}
      actions={
        <TextLink to="/workflows/$key" params={{ key: run.workflow }} search={search}>
          {t("why.tab")}
        </TextLink>
      }
    >
      <Said line={line} />
    </Section>
  );
}
