import { ActionIcon, TextInput, type TextInputProps } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import { useTranslation } from "react-i18next";

/** A key or a link to take elsewhere. */
export function CopyField({ value, ...input }: TextInputProps & { value: string }) {
  const { t } = useTranslation();
  const { copy, copied } = useClipboard();
  return (
    <TextInput
      {...input}
      readOnly
      value={value}
      onFocus={({ target }) => target.select()}
      styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 13 } }}
      rightSection={
        // Browsers offer the clipboard over HTTPS and on localhost only.
        isSecureContext && (
          <ActionIcon aria-label={t(copied ? "copied" : "copy")} onClick={() => copy(value)}>
            {copied ? <Check size={15} /> : <Copy size={15} />}
          </ActionIcon>
        )
      }
    />
  );
}
