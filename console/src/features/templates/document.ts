import i18next from "i18next";
import { $api, type Schemas } from "@/kit";

export type Document = Schemas["TemplateDocument"];
export type Variant = Schemas["Variant"];
export type Format = "html" | "mjml";
/** Null is the default variant. */
export type Locale = string | null;

export const formatOf = (variant: Variant): Format => (variant.mjml == null ? "html" : "mjml");

export function variantOf(document: Document, locale: Locale): Variant {
  const { subject, html, mjml, text } = (locale && document.locales?.[locale]) || document;
  return { subject, html, mjml, text };
}

export function withVariant(document: Document, locale: Locale, change: Variant): Document {
  if (!locale) return { ...document, ...change };
  const changed = { ...variantOf(document, locale), ...change };
  return { ...document, locales: { ...document.locales, [locale]: changed } };
}

export function localeName(tag: string) {
  try {
    return new Intl.DisplayNames(i18next.language, { type: "language" }).of(tag) ?? tag;
  } catch {
    return tag;
  }
}

export function useLayouts() {
  const query = { is_layout: true, limit: 1000 };
  const items = $api.useQuery("get", "/api/templates", { params: { query } }).data?.items ?? [];
  return items.map(({ key, name }) => ({ value: key, label: name }));
}
