import { Alert, Button, Group, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useTranslation } from "react-i18next";
import { serverText, useAction } from "@/kit";
import { type Draft, isConflict } from "./draft";

export function SaveState({ draft }: { draft: Draft }) {
  const { t } = useTranslation("workflows");
  const { failure } = draft.state;
  return (
    <Text role="status" size="xs" c={failure ? "red" : "dimmed"} mr={4}>
      {t(failure ? "draft.unsaved" : draft.isSaved ? "draft.saved" : "draft.saving")}
    </Text>
  );
}

export function SaveFailure({ draft }: { draft: Draft }) {
  const { t } = useTranslation("workflows");
  const { failure } = draft.state;
  const resolve = useAction((keep: "mine" | "theirs") => draft.resolve(keep));
  if (!failure) return null;
  const button = { size: "xs", variant: "default", disabled: resolve.isPending };
  return (
    <Alert
      color="orange"
      radius={0}
      py="xs"
      px={20}
      flex="none"
      icon={<TriangleAlert size={18} />}
      styles={{ wrapper: { alignItems: "center" } }}
    >
      <Group gap="xs">
        <Text mr="auto">
          {isConflict(failure)
            ? t("draft.conflict")
            : `${t("draft.failed")} ${serverText(failure.message)}`}
        </Text>
        {isConflict(failure) ? (
          <>
            <Button {...button} onClick={() => resolve.mutate("theirs")}>
              {t("draft.takeTheirs")}
            </Button>
            <Button {...button} onClick={() => resolve.mutate("mine")}>
              {t("draft.keepMine")}
            </Button>
          </>
        ) : (
          <Button {...button} onClick={draft.save}>
            {t("retry")}
          </Button>
        )}
      </Group>
    </Alert>
  );
}
