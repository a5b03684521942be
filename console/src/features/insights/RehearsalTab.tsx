import { Button, Checkbox, Group, NativeSelect, SimpleGrid, Stack } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  type Audience,
  AudiencePicker,
  isFinished,
} from "@/features/workflows/widgets/AudiencePicker";
import { KeyValueEditor, Loaded, type Schemas, Section, useAction, useQueryParams } from "@/kit";
import { Assumptions } from "./Assumptions";
import { RehearsalResult } from "./RehearsalResult";
import { rehearse, scheduledAudience, useRehearsal, type WorkflowProps } from "./shared";

export default function RehearsalTab({ workflow }: WorkflowProps) {
  const { t } = useTranslation("insights");
  const [search, setSearch] = useQueryParams();
  const [audience, setAudience] = useState<Audience | undefined>(
    scheduledAudience(workflow) ?? { all: true },
  );
  const [version, setVersion] = useState("");
  const [asNew, setAsNew] = useState(false);
  const [data, setData] = useState<Record<string, unknown>>({});
  const [assumptions, setAssumptions] = useState<Schemas["Assumption"][]>([]);
  const rehearsal = useRehearsal(search.rehearsal);
  const start = useAction(
    () =>
      rehearse(workflow.key, {
        audience,
        data,
        assumptions,
        as_new: asNew,
        version: Number(version) || null,
      }),
    { onSuccess: ({ id }) => setSearch({ rehearsal: id }) },
  );
  const versions = Array.from({ length: workflow.version ?? 0 }, (_, at) => at + 1).reverse();
  return (
    <Stack>
      <Section title={t("rehearsal.title")} description={t("rehearsal.description")}>
        <Stack>
          <SimpleGrid cols={{ base: 1, md: 3 }}>
            <AudiencePicker
              label={t("rehearsal.audience")}
              optional
              value={audience}
              onChange={setAudience}
            />
            <NativeSelect
              label={t("rehearsal.version")}
              value={version}
              onChange={({ target }) => setVersion(target.value)}
              data={[
                { value: "", label: t("rehearsal.draft") },
                ...versions.map((one) => ({ value: `${one}`, label: t("version", { one }) })),
              ]}
            />
            <KeyValueEditor label={t("rehearsal.data")} value={data} onChange={setData} />
          </SimpleGrid>
          {workflow.version && (
            <Checkbox
              label={t("rehearsal.asNew")}
              checked={asNew}
              onChange={({ target }) => setAsNew(target.checked)}
            />
          )}
          <Assumptions
            questions={rehearsal.data?.assumable ?? []}
            value={assumptions}
            onChange={setAssumptions}
          />
          <Group>
            <Button
              disabled={!isFinished(audience)}
              loading={start.isPending}
              onClick={() => start.mutate()}
            >
              {t("rehearsal.start")}
            </Button>
          </Group>
        </Stack>
      </Section>
      {search.rehearsal && (
        <Loaded query={rehearsal}>{(found) => <RehearsalResult rehearsal={found} />}</Loaded>
      )}
    </Stack>
  );
}
