import { Checkbox, Radio, Select, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, api, dataOf, Form, Loaded, type Schemas, serverText, useApiForm } from "@/kit";

interface KeyFormProps {
  onCancel: () => void;
  onIssued: (key: Schemas["IssuedKey"]) => void;
}

const KINDS = ["secret", "restricted", "public"] as const;
const OVERLAPS = { none: 0, hour: 3_600, day: 86_400, week: 604_800 };

export function NewKeyForm({ onCancel, onIssued }: KeyFormProps) {
  const { t } = useTranslation("keys");
  const scopes = $api.useQuery("get", "/api/keys/scopes");
  const form = useApiForm({
    initialValues: { name: "", kind: "secret" as (typeof KINDS)[number], scopes: [] as string[] },
    submit: (key) =>
      dataOf(
        api.POST("/api/keys", {
          body: { ...key, scopes: key.kind === "restricted" ? key.scopes : null },
        }),
      ),
    onSuccess: onIssued,
  });
  return (
    <Form form={form} onCancel={onCancel} submitLabel={t("create")}>
      <TextInput
        label={t("name")}
        description={t("nameHint")}
        required
        data-autofocus
        {...form.getInputProps("name")}
      />
      <Radio.Group label={t("type")} {...form.getInputProps("kind")}>
        <Stack gap="xs" mt={4}>
          {KINDS.map((kind) => (
            <Radio
              key={kind}
              value={kind}
              label={t(`types.${kind}`)}
              description={t(`typeHints.${kind}`)}
            />
          ))}
        </Stack>
      </Radio.Group>
      {form.values.kind === "restricted" && (
        <Checkbox.Group label={t("scopes")} {...form.getInputProps("scopes")}>
          <Loaded query={scopes}>
            {({ items }) => (
              <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs" mt={4}>
                {items.map(({ name, description }) => (
                  <Checkbox
                    key={name}
                    value={name}
                    label={serverText(description)}
                    description={name}
                  />
                ))}
              </SimpleGrid>
            )}
          </Loaded>
        </Checkbox.Group>
      )}
    </Form>
  );
}

export function RotationForm({ id, onCancel, onIssued }: KeyFormProps & { id: string }) {
  const { t } = useTranslation("keys");
  const form = useApiForm({
    initialValues: { overlap: "day" as keyof typeof OVERLAPS },
    submit: ({ overlap }) =>
      dataOf(
        api.POST("/api/keys/{id}/rotate", {
          params: { path: { id } },
          body: { overlap_seconds: OVERLAPS[overlap] },
        }),
      ),
    onSuccess: onIssued,
  });
  return (
    <Form form={form} onCancel={onCancel} submitLabel={t("rotate")}>
      <Text>{t("rotateHint")}</Text>
      <Select
        label={t("overlap")}
        allowDeselect={false}
        data={Object.keys(OVERLAPS).map((value) => ({ value, label: t(`overlaps.${value}`) }))}
        {...form.getInputProps("overlap")}
      />
    </Form>
  );
}
