import {
  ActionIcon,
  Button,
  Fieldset,
  Group,
  Input,
  Paper,
  Stack,
  Switch,
  Text,
} from "@mantine/core";
// The package's index also imports a validator, for its own tests.
import Form from "@rjsf/core/lib/components/Form.js";
import type {
  ArrayFieldItemTemplateProps,
  ArrayFieldTemplateProps,
  FieldProps,
  FieldTemplateProps,
  ObjectFieldTemplateProps,
  ValidatorType,
} from "@rjsf/utils";
import { ArrowDown, ArrowUp, Plus, X } from "lucide-react";
import { createContext, Suspense, use, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { registry } from "@/app/registry";
import { humanize, serverText } from "@/i18n";
import { faultAt } from "@/kit/forms";
import { Loading } from "@/kit/states";
import { PlainControl } from "./controls";
import { hasFields, outline, simplify } from "./prepare";
import type { JsonSchema, SchemaFormProps, Values, WidgetProps } from "./types";

const FormContext = createContext({} as SchemaFormProps);

// The server validates. RJSF's usual validator also compiles code, which the page's policy forbids.
const validator: ValidatorType = {
  isValid: () => true,
  rawValidation: () => ({}),
  validateFormData: () => ({ errors: [], errorSchema: {} }),
};

function useField({ uiSchema, fieldPathId }: Pick<FieldProps, "uiSchema" | "fieldPathId">) {
  useTranslation();
  const form = use(FormContext);
  const { schema, widgetName } = (uiSchema?.["ui:options"] ?? {}) as {
    schema: JsonSchema;
    widgetName?: string;
  };
  const name = String(fieldPathId.path.at(-1));
  const path = [form.prefix, ...fieldPathId.path].filter((part) => part || part === 0).join(".");
  // Pydantic titles a field with its name in capitals, unless someone wrote a better one.
  const written = schema.title && schema.title.toLowerCase() !== name.replaceAll("_", " ");
  const label = written ? serverText(schema.title) : humanize(name);
  const description = schema.description && serverText(schema.description).replaceAll("`", "");
  const ownFault = faultAt(form.faults?.filter((one) => one.path === path) ?? [], path);
  return { form, schema, widgetName, path, label, description, ownFault };
}

function Control(field: FieldProps) {
  const { form, schema, widgetName, path, label, description, ownFault } = useField(field);
  const Registered = registry.widgets[widgetName ?? ""];
  const optionalGroup = !Registered && hasFields(schema);
  const error = optionalGroup ? ownFault : faultAt(form.faults ?? [], path);
  const props: WidgetProps = {
    value: field.formData ?? undefined,
    onChange: (value) =>
      field.onChange(value ?? (schema.nullable ? null : undefined), field.fieldPathId.path),
    input: {
      label,
      description,
      error,
      withAsterisk: Boolean(field.required),
      disabled: Boolean(form.disabled),
    },
    schema,
    path,
    form,
  };
  if (optionalGroup) return <OptionalGroup {...props} />;
  if (!Registered) return <PlainControl {...props} />;
  return (
    <Suspense fallback={<Loading rows={1} />}>
      <Registered {...props} />
    </Suspense>
  );
}

function OptionalGroup({ input, value, onChange, schema, path, form }: WidgetProps) {
  const { withAsterisk: _, ...toggle } = input;
  const inner = useMemo(() => ({ ...schema, nullable: false }), [schema]);
  return (
    <Stack gap="xs">
      <Switch
        {...toggle}
        checked={Boolean(value)}
        onChange={({ target }) => onChange(target.checked ? {} : null)}
      />
      {Boolean(value) && (
        <Paper withBorder p="sm">
          <SchemaForm
            {...form}
            omit={undefined}
            schema={inner}
            prefix={path}
            value={value as Values}
            onChange={onChange}
          />
        </Paper>
      )}
    </Stack>
  );
}

function Fields(props: ObjectFieldTemplateProps) {
  const { label, description, ownFault } = useField(props);
  const fields = <Stack gap="md">{props.properties.map((one) => one.content)}</Stack>;
  if (typeof props.fieldPathId.path.at(-1) !== "string") return fields;
  return (
    <Fieldset legend={label} bg="transparent">
      {description && (
        <Text size="xs" c="dimmed" mb="sm">
          {description}
        </Text>
      )}
      {fields}
      {ownFault && <Input.Error mt="xs">{ownFault}</Input.Error>}
    </Fieldset>
  );
}

function List(props: ArrayFieldTemplateProps) {
  const { t } = useTranslation();
  const { form, label, description, ownFault } = useField(props);
  return (
    <Input.Wrapper
      label={label}
      labelElement="div"
      description={description}
      error={ownFault}
      withAsterisk={props.required}
    >
      <Stack gap="xs">
        {props.items}
        <div>
          <Button
            variant="default"
            size="xs"
            leftSection={<Plus size={14} />}
            disabled={form.disabled || !props.canAdd}
            onClick={props.onAddClick}
          >
            {t("add")}
          </Button>
        </div>
      </Stack>
    </Input.Wrapper>
  );
}

function ListItem({ children, buttonsProps: item }: ArrayFieldItemTemplateProps) {
  const { t } = useTranslation();
  const { disabled } = use(FormContext);
  const buttons = [
    { name: "moveUp", Icon: ArrowUp, shown: item.hasMoveUp, act: item.onMoveUpItem },
    { name: "moveDown", Icon: ArrowDown, shown: item.hasMoveDown, act: item.onMoveDownItem },
    { name: "remove", Icon: X, shown: true, act: item.onRemoveItem },
  ].filter((one) => one.shown && !disabled);
  return (
    <Paper withBorder p="sm" pt={6}>
      <Group gap={2} mb={2}>
        <Text size="xs" c="dimmed" mr="auto">
          {item.index + 1}
        </Text>
        {buttons.map(({ name, Icon, act }) => (
          <ActionIcon key={name} aria-label={t(name)} onClick={act}>
            <Icon size={14} />
          </ActionIcon>
        ))}
      </Group>
      {children}
    </Paper>
  );
}

const fields = { control: Control };
const templates = {
  FieldTemplate: ({ children }: FieldTemplateProps) => children,
  ObjectFieldTemplate: Fields,
  ArrayFieldTemplate: List,
  ArrayFieldItemTemplate: ListItem,
};
const noDefaults = {
  emptyObjectFields: "skipDefaults",
  arrayMinItems: { populate: "never" },
} as const;

/** The fields of a JSON schema. It has no `<form>` or buttons of its own. */
export default function SchemaForm(props: SchemaFormProps) {
  const choices = JSON.stringify([props.omit ?? [], props.widgets ?? {}]);
  const [schema, uiSchema] = useMemo(() => {
    const [omit, widgets] = JSON.parse(choices);
    const whole = simplify(props.schema, props.schema);
    const kept = Object.entries(whole.properties ?? {}).filter(([name]) => !omit.includes(name));
    return outline({ ...whole, properties: Object.fromEntries(kept) }, widgets, "");
  }, [props.schema, choices]);
  return (
    <FormContext value={props}>
      <Form
        tagName="div"
        schema={schema}
        uiSchema={uiSchema}
        formData={props.value}
        // Without an id, the change is RJSF's own and nobody typed it.
        onChange={({ formData }, id) => id !== undefined && props.onChange(formData ?? {})}
        validator={validator}
        fields={fields}
        templates={templates}
        experimental_defaultFormStateBehavior={noDefaults}
      >
        {true}
      </Form>
    </FormContext>
  );
}
