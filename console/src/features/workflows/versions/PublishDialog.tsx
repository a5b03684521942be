import { Alert, Modal, Text } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, dataOf, Form, notify, Slot, useApiForm } from "@/kit";
import type { Definitions } from "../definitions";
import type { Draft } from "../editor/draft";
import { ProblemList } from "../editor/ProblemList";
import type { Problem } from "../editor/problems";
import { Changes } from "./Changes";

interface PublishProps {
  draft: Draft;
  definitions: Definitions;
  problems: Problem[];
  onShow: (place: string) => void;
  onClose: () => void;
}

export function PublishDialog({ draft, definitions, problems, onShow, onClose }: PublishProps) {
  const { t } = useTranslation("workflows");
  // What is published is what was shown, even if someone saves while this is open.
  const [{ workflow, doc }] = useState(draft.state.saved);
  const { key, revision } = workflow;
  const errors = problems.filter((one) => one.severity === "error");
  const form = useApiForm({
    initialValues: {},
    submit: () =>
      dataOf(
        api.POST("/api/workflows/{key}/publish", {
          params: { path: { key }, query: { revision } },
        }),
      ),
    onSuccess: ({ version }) => {
      notify(t("publish.done", { version }));
      onClose();
    },
  });
  const list = (
    <ProblemList {...{ doc, definitions, onShow }} problems={errors.length ? errors : problems} />
  );
  if (errors.length) {
    return (
      <Modal opened onClose={onClose} size="lg" title={t("publish.blocked")}>
        <Alert color="red" p="sm" mb="sm">
          {t("publish.blockedHint", { count: errors.length })}
        </Alert>
        {list}
      </Modal>
    );
  }
  const title = t("publish.title", { version: (workflow.version ?? 0) + 1 });
  return (
    <Modal opened onClose={onClose} size="lg" title={title}>
      <Form form={form} onCancel={onClose} submitLabel={t("publish.button")}>
        <Text c="dimmed">
          {t(
            !workflow.enabled
              ? "publish.offHint"
              : workflow.version
                ? "publish.hint"
                : "publish.firstHint",
          )}
        </Text>
        <Changes workflowKey={key} {...{ doc, definitions }} />
        {problems.length > 0 && (
          <div>
            <Text fw={600}>{t("problems.warnings", { count: problems.length })}</Text>
            {list}
          </div>
        )}
        <Slot name="workflow.publish" props={{ workflow }} />
      </Form>
    </Modal>
  );
}
