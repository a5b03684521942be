import { Button, TextInput } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  ApiError,
  api,
  dataOf,
  Form,
  isFound,
  SchemaForm,
  type Schemas,
  useApiForm,
  useGo,
  useSession,
} from "@/kit";
import type { ConnectorType } from "./types";

const ADVANCED = ["rate_per_second", "connections", "base_url", "timeout_seconds", "max_attempts"];

export function ConnectorForm({
  type,
  connector,
}: {
  type: ConnectorType;
  connector?: Schemas["Connector"];
}) {
  const { t } = useTranslation("connectors");
  const go = useGo();
  const readOnly = !useSession().can("connectors:write");
  const [opened, setOpened] = useState(false);
  const form = useApiForm({
    initialValues: { key: connector?.key ?? type.type, config: connector?.config ?? {} },
    submit: async ({ key, config }) => {
      const params = { path: { key } };
      if (!connector && (await isFound(api.GET("/api/connectors/{key}", { params })))) {
        throw new ApiError(409, t("taken"), [{ path: "key", message: t("taken") }]);
      }
      return dataOf(
        api.PUT("/api/connectors/{key}", { params, body: { type: type.type, config } }),
      );
    },
    success: t("saved"),
    onSuccess: ({ key, config }): unknown =>
      connector ? form.setValues({ config }) : go("/connectors/$key", { params: { key } }),
  });
  const required = (type.config_schema.required ?? []) as string[];
  const folded = ADVANCED.filter((name) => !required.includes(name));
  const advanced = opened || form.faults.some(({ path }) => folded.includes(path.split(".")[1]));
  const fields = {
    schema: type.config_schema,
    value: form.values.config,
    onChange: (config: Record<string, unknown>) => form.setValues({ config }),
    faults: form.faults,
    prefix: "config",
    disabled: readOnly,
  };
  const basic = Object.keys(type.config_schema.properties as object).filter(
    (name) => !folded.includes(name),
  );
  return (
    <Form
      form={form}
      readOnly={readOnly}
      onCancel={connector ? undefined : () => go("/connectors")}
    >
      {!connector && (
        <TextInput
          label={t("key")}
          description={t("keyHint")}
          required
          pattern="[A-Za-z0-9][A-Za-z0-9_.\-]*"
          {...form.getInputProps("key")}
        />
      )}
      <SchemaForm {...fields} omit={folded} />
      {!readOnly && (
        <Button
          variant="subtle"
          color="gray"
          size="compact-sm"
          mr="auto"
          aria-expanded={advanced}
          leftSection={advanced ? <ChevronDown size={15} /> : <ChevronRight size={15} />}
          onClick={() => setOpened(!advanced)}
        >
          {t("advanced")}
        </Button>
      )}
      {(advanced || readOnly) && <SchemaForm {...fields} omit={basic} />}
    </Form>
  );
}
