import { Button, Modal, Select, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useTranslation } from "react-i18next";
import { api, Form, Loaded, type Schemas, useApiForm } from "@/kit";
import { Bubble } from "./Bubble";
import {
  type Component,
  componentsFor,
  fieldOf,
  keyOf,
  useChatTemplates,
  wordingOf,
} from "./templates";

/** How a member writes to someone once WhatsApp's window has closed. */
export function SendTemplate({ chatId }: { chatId: string }) {
  const { t } = useTranslation("chats");
  const [opened, { open, close }] = useDisclosure();
  const templates = useChatTemplates(chatId, opened);
  return (
    <>
      <Button flex="none" onClick={open}>
        {t("sendTemplate")}
      </Button>
      <Modal opened={opened} onClose={close} title={t("sendTemplate")}>
        <Loaded query={templates}>
          {({ items }) =>
            items.length ? (
              <TemplateForm chatId={chatId} templates={items} onDone={close} />
            ) : (
              <Text>{t("noTemplates")}</Text>
            )
          }
        </Loaded>
      </Modal>
    </>
  );
}

function TemplateForm({
  chatId,
  templates,
  onDone,
}: {
  chatId: string;
  templates: readonly Schemas["WhatsAppTemplate"][];
  onDone: () => void;
}) {
  const { t } = useTranslation("chats");
  const byKey = new Map(templates.map((one) => [keyOf(one.name, one.language), one]));
  const form = useApiForm({
    initialValues: { template_name: "", language_code: "", components: [] as Component[] },
    submit: (body) =>
      api.POST("/api/chats/{id}/templates", {
        params: { path: { id: chatId } },
        body: body as Schemas["ChatTemplate"],
      }),
    onSuccess: onDone,
  });
  const { template_name, language_code, components } = form.values;
  const key = keyOf(template_name, language_code);
  const chosen = byKey.get(key);

  function choose(picked: string | null) {
    const template = byKey.get(picked ?? "");
    if (!template) return;
    form.setValues({
      template_name: template.name,
      language_code: template.language,
      components: componentsFor(template, components),
    });
  }

  return (
    <Form form={form} onCancel={onDone} submitLabel={t("send")}>
      <Select
        label={t("template")}
        required
        searchable
        allowDeselect={false}
        data={[...byKey.keys()]}
        value={chosen ? key : null}
        onChange={choose}
      />
      {components.flatMap(({ type, parameters }, at) =>
        parameters.map((parameter, position) => (
          <TextInput
            key={`${at}.${position}`}
            label={t(`variables.${type}`, { name: parameter.parameter_name ?? position + 1 })}
            required
            value={parameter[fieldOf(parameter)] ?? ""}
            onChange={({ target }) =>
              form.setFieldValue(
                `components.${at}.parameters.${position}.${fieldOf(parameter)}`,
                target.value || undefined,
              )
            }
          />
        )),
      )}
      {chosen && <Bubble message={wordingOf(chosen, components)} />}
    </Form>
  );
}
