import { $api, type Schemas, type WidgetProps } from "@/kit";

export interface Parameter {
  type: string;
  parameter_name?: string;
  text?: string;
  payload?: string;
  link?: string;
}

export interface Component {
  type: string;
  sub_type?: string;
  index?: number;
  parameters: Parameter[];
}

/** The approved templates of the form's connector, and the one that the form names. */
export function useTemplates({ value }: WidgetProps["form"]) {
  const query = { connector: value.connector as string | undefined };
  const { data, error } = $api.useQuery(
    "get",
    "/api/whatsapp-templates",
    { params: { query } },
    { staleTime: 60_000 },
  );
  const templates = data?.items ?? [];
  const chosen = templates.find(
    (one) => one.name === value.template_name && one.language === value.language_code,
  );
  return { templates, chosen, error: error as Error | null };
}

/** A place for each of the template's variables, with what the earlier template had there. */
export function componentsFor(
  template: Schemas["WhatsAppTemplate"],
  earlier: Component[] = [],
): Component[] {
  return template.parts.map(({ type, sub_type, index, parameter_type, variables }) => ({
    type,
    sub_type: sub_type ?? undefined,
    index: index ?? undefined,
    parameters: variables.map((name, at) => ({
      type: parameter_type,
      parameter_name: /^\d+$/.test(name) ? undefined : name,
      text:
        parameter_type === "text"
          ? earlier.find((one) => one.type === type)?.parameters?.[at]?.text
          : undefined,
    })),
  }));
}

/** The approved templates of a chat's connector. */
export function useChatTemplates(id: string, enabled = true) {
  const params = { path: { id } };
  return $api.useQuery(
    "get",
    "/api/chats/{id}/templates",
    { params },
    { enabled, staleTime: 60_000 },
  );
}

export const keyOf = (name: unknown, language: unknown) => `${name} (${language})`;

export const fieldOf = ({ type = "text" }: Parameter) =>
  type === "text" || type === "payload" ? type : "link";

/** A template as the contact sees it. Where its wording is not known, its values stand alone. */
export function wordingOf(template: Schemas["WhatsAppTemplate"] | undefined, values: Component[]) {
  if (!template) {
    const texts = values.flatMap((one) => one.parameters.flatMap(({ text }) => text ?? []));
    return { text: texts.join(" · ") };
  }
  const fill = (part: "header" | "body") => {
    const given = values.find((one) => one.type === part)?.parameters ?? [];
    return template[part]?.replace(/\{\{\s*(\w+)\s*\}\}/g, (blank, name) => {
      const parameter = given.find((one) => one.parameter_name === name) ?? given[name - 1];
      return parameter?.text ?? blank;
    });
  };
  return {
    header: fill("header"),
    text: fill("body"),
    footer: template.footer,
    buttons: template.buttons.map((title) => ({ id: title, title })),
  };
}
