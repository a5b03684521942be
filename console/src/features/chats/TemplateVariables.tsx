import { Button, Group, Stack } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { LiquidInput } from "@/features/workflows/widgets/LiquidInput";
import { faultAt, type WidgetProps } from "@/kit";
import { type Component, fieldOf, type Parameter, useTemplates } from "./templates";

export default function TemplateVariables({
  input,
  value,
  onChange,
  path,
  form,
}: WidgetProps<Component[]>) {
  const { t } = useTranslation("chats");
  const { chosen } = useTemplates(form);
  const components = (value ?? []).map((one) => ({ ...one, parameters: one.parameters ?? [] }));
  const body = components.find((one) => one.type === "body") ?? { type: "body", parameters: [] };

  function set(component: Component, parameters: Parameter[]) {
    const all = components.includes(component) ? components : [...components, component];
    onChange(
      all
        .map((one) => (one === component ? { ...one, parameters } : one))
        .filter((one) => one.parameters.length),
    );
  }

  return (
    <Stack gap="sm">
      {components.flatMap((component, at) =>
        component.parameters.map((parameter, position) => (
          <LiquidInput
            key={`${at}.${position}`}
            label={t(`variables.${component.type}`, {
              name: parameter.parameter_name ?? position + 1,
            })}
            required
            readOnly={input.disabled}
            error={faultAt(form.faults ?? [], `${path}.${at}.parameters.${position}`)}
            value={parameter[fieldOf(parameter)] ?? ""}
            onChange={(text) =>
              set(
                component,
                component.parameters.with(position, {
                  ...parameter,
                  [fieldOf(parameter)]: text || undefined,
                }),
              )
            }
          />
        )),
      )}
      {!input.disabled && !chosen && (
        <Group gap="xs">
          <Button
            variant="default"
            size="xs"
            onClick={() => set(body, [...body.parameters, { type: "text" }])}
          >
            {t("variables.add")}
          </Button>
          {body.parameters.length > 0 && (
            <Button
              variant="subtle"
              size="xs"
              onClick={() => set(body, body.parameters.slice(0, -1))}
            >
              {t("variables.remove")}
            </Button>
          )}
        </Group>
      )}
    </Stack>
  );
}
