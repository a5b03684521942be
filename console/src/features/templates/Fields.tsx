import {
  ActionIcon,
  Autocomplete,
  Button,
  Group,
  Modal,
  Select,
  Stack,
  Switch,
  Tabs,
  TextInput,
  Tooltip,
} from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { LiquidInput } from "@/features/workflows/widgets/LiquidInput";
import { confirm, type Fault, Form, faultAt } from "@/kit";
import {
  type Document,
  formatOf,
  type Locale,
  localeName,
  useLayouts,
  type Variant,
  variantOf,
  withVariant,
} from "./document";
import classes from "./templates.module.css";

interface FieldsProps {
  document: Document;
  onChange: (document: Document) => void;
  locale: Locale;
  onLocale: (locale: Locale) => void;
  faults: Fault[];
  readOnly: boolean;
}

const DEFAULT = "default";
const SUGGESTED = ["en", "es", "es-MX", "pt", "pt-BR", "fr", "de", "it"];

export function Fields({ document, onChange, locale, onLocale, faults, readOnly }: FieldsProps) {
  const { t } = useTranslation("templates");
  const layouts = useLayouts();
  const [adding, setAdding] = useState(false);
  const variant = variantOf(document, locale);
  const format = formatOf(variant);
  const part = (name: keyof Variant) => ({
    value: variant[name] ?? "",
    onChange: (value: string) => onChange(withVariant(document, locale, { [name]: value })),
    error: faultAt(faults, locale ? `locales.${locale}.${name}` : name),
    readOnly,
  });
  const add = (tag: string) => {
    if (!document.locales?.[tag]) onChange(withVariant(document, tag, {}));
    onLocale(tag);
  };
  const remove = async (tag: string) => {
    const question = {
      title: t("locale.removeTitle", { name: localeName(tag) }),
      confirmLabel: t("remove"),
    };
    if (!(await confirm({ ...question, message: t("locale.removeHint"), danger: true }))) return;
    const { [tag]: _removed, ...locales } = document.locales ?? {};
    onChange({ ...document, locales });
  };
  return (
    <Stack className={classes.pane} gap="sm">
      <Group grow align="flex-start" gap="sm">
        <TextInput
          label={t("name")}
          value={document.name ?? ""}
          onChange={({ target }) => onChange({ ...document, name: target.value || null })}
          error={faultAt(faults, "name")}
          readOnly={readOnly}
        />
        {!document.is_layout && (
          <Select
            label={t("layout")}
            placeholder={t("noLayout")}
            nothingFoundMessage={t("noLayouts")}
            data={layouts}
            value={document.layout ?? null}
            onChange={(layout) => onChange({ ...document, layout })}
            error={faultAt(faults, "layout")}
            clearable
            clearButtonProps={{ "aria-label": t("clear") }}
            readOnly={readOnly}
          />
        )}
      </Group>
      <Tabs value={locale ?? DEFAULT} onChange={(tab) => onLocale(tab === DEFAULT ? null : tab)}>
        <Group gap={4} wrap="nowrap">
          <Tabs.List flex={1} aria-label={t("variants")}>
            {[DEFAULT, ...Object.keys(document.locales ?? {})].map((tag) => (
              <Tabs.Tab key={tag} value={tag} c={faultAt(faults, `locales.${tag}`) && "red"}>
                {tag === DEFAULT ? t("locale.default") : localeName(tag)}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          {!readOnly && locale && (
            <Tooltip label={t("locale.remove")}>
              <ActionIcon aria-label={t("locale.remove")} onClick={() => remove(locale)}>
                <X size={15} />
              </ActionIcon>
            </Tooltip>
          )}
          {!readOnly && (
            <Button
              variant="subtle"
              size="compact-sm"
              leftSection={<Plus size={14} />}
              onClick={() => setAdding(true)}
            >
              {t("locale.add")}
            </Button>
          )}
        </Group>
        {/* Its own editors, or undoing would bring back another variant's text. */}
        <Tabs.Panel key={locale} value={locale ?? DEFAULT} pt="sm">
          <Stack gap="sm">
            {!document.is_layout && <LiquidInput label={t("subject")} {...part("subject")} />}
            <LiquidInput
              kind="html"
              label={t("body", { format: format.toUpperCase() })}
              numbered
              minHeight="220px"
              maxHeight="max(220px, 100dvh - 560px)"
              {...part(format)}
            />
            <LiquidInput
              label={t("text")}
              placeholder={t("textHint")}
              maxHeight="200px"
              {...part("text")}
            />
          </Stack>
        </Tabs.Panel>
      </Tabs>
      {format === "html" && (
        <Switch
          label={t("inlineCss")}
          checked={document.inline_css ?? false}
          onChange={({ target }) => onChange({ ...document, inline_css: target.checked })}
          disabled={readOnly}
        />
      )}
      {adding && <AddLocale onAdd={add} onClose={() => setAdding(false)} />}
    </Stack>
  );
}

function AddLocale({ onAdd, onClose }: { onAdd: (tag: string) => void; onClose: () => void }) {
  const { t } = useTranslation("templates");
  const [typed, setTyped] = useState("");
  const [refusal, setRefusal] = useState<Error | null>(null);
  const save = () => {
    const tag = typed.trim().replaceAll("_", "-");
    try {
      if (!/^[a-z]{2,3}(-|$)/i.test(tag)) throw new RangeError();
      onAdd(Intl.getCanonicalLocales(tag)[0]);
      onClose();
    } catch {
      setRefusal(new Error(t("locale.invalid")));
    }
  };
  return (
    <Modal opened onClose={onClose} title={t("locale.add")}>
      <Form form={{ save, saving: false, refusal }} submitLabel={t("add")} onCancel={onClose}>
        <Autocomplete
          label={t("locale.tag")}
          description={t("locale.hint")}
          data={SUGGESTED}
          renderOption={({ option }) => `${option.value} · ${localeName(option.value)}`}
          value={typed}
          onChange={setTyped}
          required
        />
      </Form>
    </Modal>
  );
}
