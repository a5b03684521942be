import i18next from "i18next";
import { initReactI18next } from "react-i18next";

export const LANGUAGES = { en: "English", es: "Español" };
type Language = keyof typeof LANGUAGES;

const bundles = { en: () => import("./english"), es: () => import("./spanish") };
let serverTexts: Record<string, string> = {};

async function switchTo(language: Language) {
  const files = (await bundles[language]()).default as Record<string, { server?: object }>;
  serverTexts = Object.assign({}, ...Object.values(files).map((strings) => strings.server));
  for (const [file, strings] of Object.entries(files)) {
    const namespace = file.match(/features\/([^/]+)/)?.[1] ?? "common";
    i18next.addResourceBundle(language, namespace, strings);
  }
  document.documentElement.lang = language;
  await i18next.changeLanguage(language);
}

export async function startTranslations() {
  await i18next.use(initReactI18next).init({
    resources: {},
    fallbackLng: false,
    defaultNS: "common",
    fallbackNS: "common",
    // React escapes what it shows.
    interpolation: { escapeValue: false },
  });
  const wanted = [localStorage.getItem("rumbo.language") ?? "", ...navigator.languages];
  const known = wanted.map((tag) => tag.split("-")[0]).find((tag) => tag in LANGUAGES);
  await switchTo((known ?? "en") as Language);
}

export const hasChosenLanguage = () => localStorage.getItem("rumbo.language") !== null;

export function chooseLanguage(language: Language) {
  localStorage.setItem("rumbo.language", language);
  void switchTo(language);
}

// A 'quoted name', a dotted.path or a number.
const VALUE = /(?<!\w)'[^']*'|\b[a-z_]+(\.\w+)+|\d+([.,]\d+)*/g;

function listed(text: string): string | undefined {
  if (Object.hasOwn(serverTexts, text)) return serverTexts[text];
  const values = text.match(VALUE);
  const general = values ? serverTexts[text.replace(VALUE, "#")] : undefined;
  return general?.replace(/#/g, () => values?.shift() ?? "");
}

/**
 * Translates or rewords English from the API that some feature lists under `server`, whole or by
 * the sentence, with # for each value in it.
 */
export function serverText(english: string): string {
  const text = english.replace(/\s+/g, " ");
  const sentences = text.split(/(?<=[.?]) (?=[A-Z])/);
  const reworded = listed(text) ?? sentences.map((one) => listed(one) ?? one).join(" ");
  return reworded === text ? english : reworded;
}

/** `goto_step_id` and "Goto Step Id" both become "Goto step ID", translated. */
export function humanize(name: string): string {
  const words = name.replace(/[_.]/g, " ").toLowerCase();
  const sentence = words.charAt(0).toUpperCase() + words.slice(1);
  return serverText(
    sentence.replace(/\b(url|api|html|json|sms|tls|starttls|sid|http|crm|id)\b/gi, (word) =>
      word.toUpperCase(),
    ),
  );
}
