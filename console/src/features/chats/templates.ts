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
