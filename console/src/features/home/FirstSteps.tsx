import { Check, Plug, UsersRound, Workflow } from "lucide-react";
import { useTranslation } from "react-i18next";
import { $api, Section, useSession } from "@/kit";
import { AttentionItem } from "./AttentionItem";

const ONE = { params: { query: { limit: 1 } } };

/** Shown until a project has what it needs to send. */
export function FirstSteps() {
  const { t } = useTranslation("home");
  const { can, project } = useSession();
  const needsConnector = can("connectors:write") && !project.is_test;
  const steps = [
    {
      name: "connectors",
      icon: Plug,
      list: $api.useQuery("get", "/api/connectors", ONE, { enabled: needsConnector }),
    },
    {
      name: "subscribers",
      icon: UsersRound,
      list: $api.useQuery("get", "/api/subscribers", ONE, { enabled: can("subscribers:write") }),
    },
    {
      name: "workflows",
      icon: Workflow,
      list: $api.useQuery("get", "/api/workflows", ONE, { enabled: can("workflows:write") }),
    },
  ].filter(({ list }) => list.data);
  if (steps.every(({ list }) => list.data?.items.length)) return null;
  return (
    <Section title={t("steps.title")}>
      {steps.map(({ name, icon, list }) => {
        const done = Boolean(list.data?.items.length);
        return (
          <AttentionItem
            key={name}
            to={`/${name}`}
            icon={done ? Check : icon}
            color={done ? "green" : "brand"}
            title={t(`steps.${name}`)}
            description={t(done ? "steps.done" : `steps.${name}Hint`)}
          />
        );
      })}
    </Section>
  );
}
