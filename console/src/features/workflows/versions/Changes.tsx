import { Badge, Group, Stack, Text } from "@mantine/core";
import { useTranslation } from "react-i18next";
import { $api, Loaded, type Schemas } from "@/kit";
import type { Definitions } from "../definitions";
import { fieldTitle } from "../editor/formSchema";
import { ActionIconTile, TriggerIcon } from "../graph/icons";
import { cardAt, type Doc, openDocument } from "../model/document";
import { actionTitle, cardSummary } from "../words/cards";
import { valueInWords } from "../words/text";

const COLORS = { added: "green", removed: "red", changed: "blue", rerouted: "grape" };
const AROUND = 30;
const LONGEST = 160;

export const useVersion = (key: string, version: number | null | undefined) =>
  $api.useQuery(
    "get",
    "/api/workflows/{key}/versions/{version}",
    { params: { path: { key, version: version ?? 0 } } },
    { enabled: Boolean(version), staleTime: "static" },
  );

/** Of two long texts, the stretch where they first differ. */
function excerpts(before: string, after: string) {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = Math.max(before.length, after.length) > LONGEST ? Math.max(0, same - AROUND) : 0;
  return [before, after].map(
    (text) =>
      `${start ? "…" : ""}${text.slice(start, start + LONGEST)}${text.length > start + LONGEST ? "…" : ""}`,
  );
}

function FieldChange({ field, before, after }: Schemas["FieldChange"]) {
  const [was, is] = excerpts(valueInWords(before), valueInWords(after));
  return (
    <Text size="xs" style={{ overflowWrap: "anywhere" }}>
      <Text span inherit c="dimmed">
        {fieldTitle(field)}:
      </Text>{" "}
      {was ? <del>{was}</del> : "—"} → {is || "—"}
    </Text>
  );
}

interface ChangesProps {
  workflowKey: string;
  /** With none, the saved draft. */
  version?: number;
  doc: Doc;
  definitions: Definitions;
}

/** How a document differs from the version before it. */
export function Changes({ workflowKey: key, version, doc, definitions }: ChangesProps) {
  const { t } = useTranslation("workflows");
  const query = $api.useQuery(
    "get",
    "/api/workflows/{key}/changes",
    { params: { path: { key }, query: { version } } },
    { gcTime: 0 },
  );
  const earlier = openDocument(useVersion(key, query.data?.since).data?.document ?? {});
  return (
    <Loaded query={query}>
      {({ since, changes }) => (
        <Stack gap="sm">
          <Text fw={600}>
            {since ? t("changes.since", { version: since }) : t("changes.first")}
          </Text>
          {!changes.length && <Text c="dimmed">{t("changes.none")}</Text>}
          {changes.map(({ subject, kind, step, action, action_type: type, fields = [] }, index) => {
            const card =
              step && cardAt(kind === "removed" ? earlier : doc, { step, index: action ?? 0 });
            return (
              <Group key={index} gap="sm" wrap="nowrap" align="flex-start">
                {type ? (
                  <ActionIconTile {...{ type, definitions }} size={28} />
                ) : (
                  <TriggerIcon size={28} />
                )}
                <Stack gap={0} flex={1} miw={0}>
                  <Text fw={500} lh={1.3}>
                    {type
                      ? actionTitle(type, definitions)
                      : t(subject === "trigger" ? "trigger.title" : "tabs.settings")}
                  </Text>
                  {card && !fields.length && (
                    <Text size="xs" c="dimmed" truncate>
                      {cardSummary(card, definitions)}
                    </Text>
                  )}
                  {fields.map((field) => (
                    <FieldChange key={field.field} {...field} />
                  ))}
                </Stack>
                <Badge color={COLORS[kind]}>{t(`changes.${kind}`)}</Badge>
              </Group>
            );
          })}
        </Stack>
      )}
    </Loaded>
  );
}
