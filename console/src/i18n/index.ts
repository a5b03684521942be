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

const NUMBER = /\d+(\.\d+)?/g;

/** Translates English from the API that some feature lists under `server`, with # for a number. */
export function serverText(english: string): string {
  const text = english.replace(/\s+/g, " ");
  if (Object.hasOwn(serverTexts, text)) return serverTexts[text];
  const numbers = text.match(NUMBER) ?? [];
  const general = numbers.length ? serverTexts[text.replace(NUMBER, "#")] : undefined;
  return general?.replace(/#/g, () => numbers.shift() ?? "") ?? english;
}

/** `goto_step_id` and "Goto Step Id" both become "Goto step ID", translated. */
export function humanize(name: string): string {
  if (name === "whatsapp") return "WhatsApp";
  const words = name.replaceAll("_", " ").toLowerCase();
  const sentence = words.charAt(0).toUpperCase() + words.slice(1);
  return serverText(
    sentence.replace(/\b(url|api|html|json|sms|tls|starttls|sid|http|crm|id)\b/gi, (word) =>
      word.toUpperCase(),
    ),
  );
}
