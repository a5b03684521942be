import { Modal, TextInput } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { ApiError, api, dataOf, Form, Loaded, Slot, useApiForm, useGo } from "@/kit";
import { useDefinitions } from "./definitions";
import type { Json } from "./model/document";
import { type Beginning, TriggerSelect } from "./TriggerSelect";

const MOST_NAMESAKES = 50;

/** Saves a new draft under a key made from its name, numbered if that is taken. */
export async function createWorkflow(body: Json & { name: string }) {
  const words = body.name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const stem = words?.join("-").slice(0, 80) ?? "workflow";
  for (let number = 1; ; number++) {
    const params = {
      path: { key: number > 1 ? `${stem}-${number}` : stem },
      query: { revision: 0 },
    };
    try {
      return await dataOf(api.PUT("/api/workflows/{key}", { params, body }));
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409) || number === MOST_NAMESAKES)
        throw error;
    }
  }
}

export function NewWorkflow({ onClose }: { onClose: () => void }) {
  const { t } = useTranslation("workflows");
  const go = useGo();
  const [beginning, setBeginning] = useState<Beginning>({ trigger: { type: "manual" } });
  const form = useApiForm({
    initialValues: { name: "" },
    submit: ({ name }) =>
      createWorkflow({
        name: name.trim(),
        ...beginning,
        steps: [{ id: "start", actions: [] }],
      }),
    onSuccess: ({ key }) => go("/workflows/$key", { params: { key } }),
  });
  return (
    <Modal opened onClose={onClose} title={t("list.new")}>
      <Form form={form} onCancel={onClose} submitLabel={t("create")}>
        <TextInput
          label={t("name")}
          placeholder={t("list.namePlaceholder")}
          required
          pattern=".*\S.*"
          maxLength={200}
          data-autofocus
          {...form.getInputProps("name")}
        />
        <Loaded query={useDefinitions()}>
          {(definitions) => (
            <TriggerSelect
              definitions={definitions}
              type={beginning.trigger.type}
              onChange={setBeginning}
            />
          )}
        </Loaded>
        <Slot name="workflow.new" />
      </Form>
    </Modal>
  );
}
