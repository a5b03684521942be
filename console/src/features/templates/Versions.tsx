import { Button, Drawer, Group, Select, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { $api, CodeEditor, formatDate, Loaded } from "@/kit";
import { type Document, formatOf } from "./document";
import { Email, render } from "./Preview";

interface VersionsProps {
  templateKey: string;
  version: number;
  /** With none, it closes. */
  onChoose: (version?: number) => void;
  onRestore?: (document: Document) => void;
}

export function Versions({ templateKey: key, version, onChoose, onRestore }: VersionsProps) {
  const { t } = useTranslation("templates");
  const list = $api.useQuery("get", "/api/templates/{key}/versions", {
    params: { path: { key }, query: { limit: 1000 } },
  });
  const chosen = $api.useQuery("get", "/api/templates/{key}/versions/{version}", {
    params: { path: { key, version } },
  });
  const document = chosen.data?.document as Document | undefined;
  const email = useQuery({
    queryKey: ["preview", key, version],
    queryFn: () => render({ document: document as Document }),
    enabled: Boolean(document),
  });
  const options = list.data?.items.map((one) => ({
    value: String(one.version),
    label: [t("versionNumber", one), one.saved_by.name, formatDate(one.saved_at)].join(" · "),
  }));
  return (
    <Drawer opened onClose={() => onChoose()} title={t("versions.title")} size="xl">
      <Stack gap="sm">
        <Group gap="xs">
          <Select
            flex={1}
            aria-label={t("version")}
            data={options}
            value={String(version)}
            onChange={(value) => value && onChoose(Number(value))}
          />
          {onRestore && (
            <Button
              disabled={!document}
              onClick={() => {
                onRestore(document as Document);
                onChoose();
              }}
            >
              {t("versions.restore")}
            </Button>
          )}
        </Group>
        <Loaded query={document ? email : { ...chosen, data: undefined }}>
          {(rendered) => (
            <Email email={rendered} view="desktop" hideSubject={document?.is_layout} />
          )}
        </Loaded>
        {document && (
          <CodeEditor
            label={t("body", { format: formatOf(document).toUpperCase() })}
            value={document[formatOf(document)] ?? document.text ?? ""}
            language="liquid-html"
            maxHeight="260px"
            numbered
            readOnly
          />
        )}
      </Stack>
    </Drawer>
  );
}
