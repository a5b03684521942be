import { Button, Group, Modal, Text } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";

interface Question {
  title: string;
  message?: ReactNode;
  confirmLabel?: string;
  danger?: boolean;
}
type Asked = Question & { answer: (confirmed: boolean) => void };

let ask: (question: Asked) => void;

/** `if (await confirm({ title, message, danger: true })) ...` */
export function confirm(question: Question): Promise<boolean> {
  return new Promise((answer) => ask({ ...question, answer }));
}

export function Confirmations() {
  const { t } = useTranslation();
  const [asked, setAsked] = useState<Asked>();
  const [opened, setOpened] = useState(false);
  useEffect(() => {
    ask = (question) => {
      setAsked(question);
      setOpened(true);
    };
  }, []);
  const answer = (confirmed: boolean) => {
    setOpened(false);
    asked?.answer(confirmed);
  };
  return (
    <Modal
      opened={opened}
      onClose={() => answer(false)}
      title={asked?.title}
      zIndex={250}
      withCloseButton={false}
    >
      <Text component="div">{asked?.message}</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" onClick={() => answer(false)}>
          {t("cancel")}
        </Button>
        <Button color={asked?.danger ? "red" : undefined} onClick={() => answer(true)}>
          {asked?.confirmLabel ?? t("confirm")}
        </Button>
      </Group>
    </Modal>
  );
}
