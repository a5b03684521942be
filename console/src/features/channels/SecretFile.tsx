import { FileInput } from "@mantine/core";
import { FileKey } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { WidgetProps } from "@/kit";

/** A key file, which is sent as text and never shown. */
export default function SecretFile({ input, value, onChange }: WidgetProps<string>) {
  const { t } = useTranslation("channels");
  return (
    <FileInput
      {...input}
      accept=".json,application/json"
      leftSection={<FileKey size={15} />}
      placeholder={t(value ? "replaceFile" : "chooseFile")}
      styles={{ placeholder: { color: "var(--mantine-color-dimmed)" } }}
      onChange={async (file) => file && onChange(await file.text())}
    />
  );
}
