import { Button, Modal, Textarea, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { LifeBuoy } from "lucide-react";
import { useTranslation } from "react-i18next";
import { $api, api, Form, useApiForm } from "@/kit";

export default function SupportButton() {
  const { t } = useTranslation("platform");
  const [opened, { open, close }] = useDisclosure();
  const support = $api.useQuery("get", "/api/support", {}, { staleTime: 600_000 });
  const form = useApiForm({
    initialValues: { subject: "", message: "" },
    submit: (body) => api.POST("/api/support", { body }),
    success: t("asked"),
    onSuccess: (): void => {
      close();
      form.reset();
    },
  });
  if (!support.data?.available) return null;
  return (
    <>
      <Button variant="subtle" color="gray" leftSection={<LifeBuoy size={16} />} onClick={open}>
        {t("support")}
      </Button>
      <Modal opened={opened} onClose={close} title={t("support")}>
        <Form form={form} onCancel={close} submitLabel={t("send")}>
          <TextInput label={t("subject")} required {...form.getInputProps("subject")} />
          <Textarea
            label={t("message")}
            description={t("attached")}
            required
            rows={6}
            {...form.getInputProps("message")}
          />
        </Form>
      </Modal>
    </>
  );
}
