import { Modal, SimpleGrid, TagsInput, TextInput } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import TimezoneWidget from "@/features/settings/TimezoneWidget";
import {
  $api,
  ApiError,
  api,
  Form,
  isFound,
  KeyValueEditor,
  type Schemas,
  useApiForm,
  useGo,
  useSession,
} from "@/kit";

type Subscriber = Schemas["Subscriber"];
type Values = Record<string, unknown>;

export function useKnownTags() {
  const enabled = useSession().can("workflows:read");
  return (
    $api.useQuery("get", "/api/vocabulary", {}, { enabled, staleTime: 60_000 }).data?.tags ?? []
  );
}

/** Only what was edited is sent, so that what a workflow has changed meanwhile is not undone. */
function edited(before: Values, after: Values): Values {
  const names = Object.keys({ ...before, ...after });
  const changed = names.filter(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}

interface DialogProps {
  opened: boolean;
  onClose: () => void;
  /** With none, it adds one. */
  subscriber?: Subscriber;
}

export function ProfileDialog({ opened, onClose, subscriber }: DialogProps) {
  const { t } = useTranslation("subscribers");
  return (
    <Modal
      opened={opened}
      onClose={onClose}
      size="lg"
      closeOnClickOutside={false}
      title={t(subscriber ? "editProfile" : "addOne")}
    >
      <ProfileForm subscriber={subscriber} onClose={onClose} />
    </Modal>
  );
}

function ProfileForm({ subscriber, onClose }: Omit<DialogProps, "opened">) {
  const { t } = useTranslation("subscribers");
  const go = useGo();
  const [before] = useState({
    external_id: subscriber?.external_id ?? "",
    name: subscriber?.name ?? "",
    email: subscriber?.email ?? "",
    phone: subscriber?.phone ?? "",
    timezone: subscriber?.timezone ?? "",
    locale: subscriber?.locale ?? "",
    tags: subscriber?.tags ?? [],
    attributes: subscriber?.attributes ?? {},
  });
  const form = useApiForm({
    initialValues: before,
    submit: async (values) => {
      const external_id = values.external_id.trim();
      const params = { path: { external_id } };
      if (!subscriber && (await isFound(api.GET("/api/subscribers/{external_id}", { params })))) {
        throw new ApiError(409, t("taken"), [{ path: "external_id", message: t("taken") }]);
      }
      const { external_id: _id, tags, ...body } = edited(before, values);
      if (body.attributes) body.attributes = edited(before.attributes, values.attributes);
      await api.PUT("/api/subscribers/{external_id}", {
        params,
        body: subscriber ? body : { ...body, tags: values.tags },
      });
      if (subscriber && tags) {
        const add = values.tags.filter((tag) => !before.tags.includes(tag));
        const remove = before.tags.filter((tag) => !values.tags.includes(tag));
        await api.POST("/api/subscribers/{external_id}/tags", { params, body: { add, remove } });
      }
      return external_id;
    },
    success: t("saved"),
    onSuccess: (id) => (subscriber ? onClose() : go("/subscribers/$id", { params: { id } })),
  });
  return (
    <Form form={form} onCancel={onClose}>
      {!subscriber && (
        <TextInput
          label={t("externalId")}
          description={t("externalIdHint")}
          required
          pattern=".*\S.*"
          data-autofocus
          {...form.getInputProps("external_id")}
        />
      )}
      <TextInput label={t("name")} {...form.getInputProps("name")} />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput label={t("email")} inputMode="email" {...form.getInputProps("email")} />
        <TextInput
          label={t("phone")}
          type="tel"
          placeholder="+502 5555 0101"
          {...form.getInputProps("phone")}
        />
        <TimezoneWidget
          input={{ label: t("timezone"), error: form.errors.timezone }}
          value={form.values.timezone}
          onChange={(zone) => form.setFieldValue("timezone", zone ?? "")}
        />
        <TextInput
          label={t("locale")}
          placeholder="es, en, pt-BR"
          {...form.getInputProps("locale")}
        />
      </SimpleGrid>
      <TagsInput
        label={t("tags")}
        data={useKnownTags()}
        limit={10}
        {...form.getInputProps("tags")}
      />
      <KeyValueEditor label={t("attributes")} {...form.getInputProps("attributes")} />
    </Form>
  );
}
