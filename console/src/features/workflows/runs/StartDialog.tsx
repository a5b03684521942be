import { Alert, Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  api,
  dataOf,
  formatNumber,
  KeyValueEditor,
  Slot,
  serverText,
  useApiForm,
  useGo,
} from "@/kit";
import type { Workflow } from "../editor/draft";
import type { Json } from "../model/document";
import { type Audience, AudiencePicker, isFinished } from "../widgets/AudiencePicker";

export function StartDialog({ workflow, onClose }: { workflow: Workflow; onClose: () => void }) {
  const { t } = useTranslation("workflows");
  const go = useGo();
  const { key, version } = workflow;
  const [audience, setAudience] = useState<Audience | undefined>({});
  const [data, setData] = useState<Json>({});
  // Pressing again after an answer was lost must not write to everyone twice.
  const [attempt] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join("-"));
  const isChosen = isFinished(audience);
  const size = $api.useQuery(
    "post",
    "/api/drafts/audience",
    { body: { audience: audience ?? {} } },
    { enabled: Boolean(audience) && isChosen, gcTime: 0 },
  );
  const { count, unknown = [] } = size.data ?? {};
  const form = useApiForm({
    initialValues: {},
    submit: () =>
      dataOf(
        api.POST("/api/workflows/{key}/executions", {
          params: { path: { key } },
          headers: { "Idempotency-Key": attempt },
          body: { audience, data },
        }),
      ),
    onSuccess: ({ id }) => go("/executions/$id", { params: { id } }),
  });
  return (
    <Modal opened onClose={onClose} size="lg" title={t("start.title", { version })}>
      <Stack>
        {workflow.has_unpublished_changes && (
          <Alert color="yellow" p="sm" role="status">
            {t("start.edited", { version })}
          </Alert>
        )}
        <AudiencePicker
          label={t("audience.label")}
          optional
          value={audience}
          onChange={setAudience}
          error={unknown.length > 0 && t("start.unknown", { ids: unknown.join(", ") })}
        />
        <KeyValueEditor
          label={t("start.data")}
          description={t("start.dataHint")}
          value={data}
          onChange={setData}
        />
        {isChosen && (
          <Slot name="workflow.start" props={{ workflow, audience, data, count, onClose }} />
        )}
        {form.refusal && (
          <Alert color="red" p="sm">
            {serverText(form.refusal.message)}
          </Alert>
        )}
        <Group justify="flex-end" gap="xs">
          <Text role="status" mr="auto" fw={500}>
            {count !== undefined && t("audience.listed", { count, amount: formatNumber(count) })}
          </Text>
          <Button variant="default" onClick={onClose}>
            {t("cancel")}
          </Button>
          <Button
            disabled={!isChosen || size.isLoading || count === 0 || unknown.length > 0}
            loading={form.saving}
            onClick={form.save}
          >
            {t("start.now")}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
