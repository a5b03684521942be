import { Autocomplete, Button, Modal, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { $api, Form, type Schemas, useApiForm } from "@/kit";

interface TrialProps<Result> {
  label: string;
  hint: string;
  object: string | null;
  attempt: (body: Schemas["RecordTrial"]) => Promise<Result>;
  children: (result: Result) => ReactNode;
}

/** Asks for a record, and shows what came of trying the saved form on it. */
export function TrialButton<Result>({
  label,
  hint,
  object,
  attempt,
  children,
}: TrialProps<Result>) {
  const { t } = useTranslation("records");
  const [opened, { open, close }] = useDisclosure();
  const [result, setResult] = useState<Result>();
  const recent = $api.useQuery(
    "get",
    "/api/objects/{object}/records",
    { params: { path: { object: object ?? "" }, query: { limit: 8 } } },
    { enabled: opened && Boolean(object) },
  );
  const form = useApiForm({
    initialValues: { record_id: "" },
    submit: ({ record_id }) => {
      setResult(undefined);
      return attempt({ record_id: record_id || null });
    },
    onSuccess: setResult,
  });
  return (
    <>
      <Button variant="default" onClick={open}>
        {label}
      </Button>
      <Modal opened={opened} onClose={close} title={label}>
        <Form form={form} submitLabel={t("test")}>
          <Text c="dimmed">{hint}</Text>
          {object && (
            <Autocomplete
              required
              label={t("recordId")}
              data={recent.data?.items.map(({ id }) => id)}
              {...form.getInputProps("record_id")}
            />
          )}
          {result !== undefined && children(result)}
        </Form>
      </Modal>
    </>
  );
}
