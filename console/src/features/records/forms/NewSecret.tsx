import { Button } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { CopyField } from "@/kit";

interface Props {
  secret: unknown;
  onChange: (secret: string) => void;
}

/** Makes a signing secret, and shows it for as long as the form holds it. */
export function NewSecret({ secret, onChange }: Props) {
  const { t } = useTranslation("records");
  const [made, setMade] = useState<string>();
  const make = () => {
    const bytes = crypto.getRandomValues(new Uint8Array(24));
    const fresh = `whsec_${btoa(String.fromCharCode(...bytes))}`;
    setMade(fresh);
    onChange(fresh);
  };
  if (made && made === secret) return <CopyField label={t("webhooks.copySecret")} value={made} />;
  return (
    <Button variant="default" size="xs" mr="auto" onClick={make}>
      {t(secret ? "webhooks.rotate" : "webhooks.generate")}
    </Button>
  );
}
