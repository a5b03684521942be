import { Alert, Button, Group, Stack } from "@mantine/core";
import { useForm } from "@mantine/form";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import i18next from "i18next";
import { CircleAlert } from "lucide-react";
import { type FormEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { ApiError, type Fault, queryClient } from "@/api/client";
import { serverText } from "@/i18n";

export function notify(message: string, color: "green" | "red" = "green") {
  const closeButtonProps = { "aria-label": i18next.t("close") };
  const autoClose = color === "red" ? 10_000 : 4_000;
  // With the message as its id, saying the same again does not pile up.
  notifications.show({
    id: message,
    message,
    color,
    autoClose,
    closeButtonProps,
    withBorder: true,
  });
}

interface Outcome<Result> {
  /** What to tell the member when it worked. */
  success?: string;
  onSuccess?: (result: Result) => unknown;
}

function useChange<Input, Result>(
  change: (input: Input) => Promise<Result>,
  { success, onSuccess }: Outcome<Result>,
  onError: (error: Error) => void,
) {
  return useMutation({
    mutationFn: change,
    onError,
    onSuccess: async (result) => {
      if (success) notify(success);
      await onSuccess?.(result);
      await queryClient.invalidateQueries();
    },
  });
}

/** A change behind a button. It reports a refusal, and afterwards refreshes what is on screen. */
export function useAction<Input = void, Result = unknown>(
  change: (input: Input) => Promise<Result>,
  outcome: Outcome<Result> = {},
) {
  return useChange(change, outcome, (error) => notify(serverText(error.message), "red"));
}

/** What the server said about a field, or about anything inside it. */
export function faultAt(faults: readonly Fault[], path: string): string | undefined {
  const found = faults.filter((one) => one.path === path || one.path.startsWith(`${path}.`));
  return found.map((one) => serverText(one.message)).join(" ") || undefined;
}

/** Mantine's `useForm`, saved through the API. A refusal keeps the values and marks the fields. */
export function useApiForm<Values extends object, Result = unknown>(
  options: { initialValues: Values; submit: (values: Values) => Promise<Result> } & Outcome<Result>,
) {
  const form = useForm({
    initialValues: options.initialValues as Values & Record<string, unknown>,
  });
  const save = useChange(options.submit, options, (error) => {
    const faults = error instanceof ApiError ? error.errors : [];
    // A fault at `tags.3` belongs to the field `tags` too.
    const fields = faults.flatMap(({ path }) =>
      path.split(".").map((_, depth, parts) => parts.slice(0, depth + 1).join(".")),
    );
    form.setErrors(Object.fromEntries(fields.map((path) => [path, faultAt(faults, path)])));
  });
  return {
    ...form,
    saving: save.isPending,
    refusal: save.error,
    faults: save.error instanceof ApiError ? save.error.errors : [],
    save: () => {
      form.clearErrors();
      save.mutate(form.getValues());
    },
  };
}

interface FormProps {
  form: { save: () => void; saving: boolean; refusal: Error | null };
  children: ReactNode;
  submitLabel?: string;
  onCancel?: () => void;
  /** More buttons, at the start of the last row. */
  actions?: ReactNode;
  readOnly?: boolean;
}

export function Form({ form, children, submitLabel, onCancel, actions, readOnly }: FormProps) {
  const { t } = useTranslation();
  const element = useRef<HTMLFormElement>(null);
  const [marked, setMarked] = useState(false);
  useLayoutEffect(() => {
    const shown = [...(element.current?.querySelectorAll(".mantine-InputWrapper-error") ?? [])];
    const text = shown.map((one) => one.textContent).join(" ");
    const faults = form.refusal instanceof ApiError ? form.refusal.errors : [];
    // A fault that no field shows is spelled out below.
    setMarked(faults.length > 0 && faults.every((one) => text.includes(serverText(one.message))));
    shown[0]?.scrollIntoView({ block: "nearest" });
  }, [form.refusal]);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    // React passes events up through dialogs, to the form that opened them.
    event.stopPropagation();
    if (!form.saving) form.save();
  };
  return (
    <form ref={element} onSubmit={submit}>
      <Stack
        renderRoot={(root) => <fieldset {...root} disabled={readOnly} />}
        bd={0}
        p={0}
        m={0}
        miw={0}
      >
        {children}
        {form.refusal && (
          <Alert color="red" p="sm" icon={<CircleAlert size={18} />}>
            {marked ? t("notSaved") : serverText(form.refusal.message)}
          </Alert>
        )}
        {!readOnly && (
          <Group justify="flex-end" gap="xs" mt={4}>
            {actions && (
              <Group gap="xs" mr="auto">
                {actions}
              </Group>
            )}
            {onCancel && (
              <Button variant="default" onClick={onCancel}>
                {t("cancel")}
              </Button>
            )}
            <Button type="submit" loading={form.saving}>
              {submitLabel ?? t("save")}
            </Button>
          </Group>
        )}
      </Stack>
    </form>
  );
}
