import {
  Alert,
  Button,
  Card,
  Group,
  Popover,
  SegmentedControl,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue, useElementSize } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import {
  ApiError,
  api,
  dataOf,
  HtmlFrame,
  Loading,
  type Schemas,
  SubscriberPicker,
  serverText,
  useSession,
} from "@/kit";
import type { Document, Locale } from "./document";
import classes from "./templates.module.css";

type Rendered = Schemas["Preview"];
type Samples = Record<string, string>;

const WIDTHS = { desktop: 720, phone: 375 };
type View = keyof typeof WIDTHS | "text";

/** Typed samples by path, as a run's context. What reads as a number or a list is taken as one. */
function contextOf(samples: Samples) {
  const context: Record<string, unknown> = Object.create(null);
  for (const [path, typed] of Object.entries(samples).filter(([, text]) => text)) {
    const names = path.split(".");
    let holder = context;
    for (const name of names.slice(0, -1)) {
      if (typeof holder[name] !== "object") holder[name] = Object.create(null);
      holder = holder[name] as typeof context;
    }
    try {
      holder[names.at(-1) as string] = JSON.parse(typed);
    } catch {
      holder[names.at(-1) as string] = typed;
    }
  }
  return context;
}

export const render = (body: Schemas["PreviewRequest"], signal?: AbortSignal) =>
  dataOf(api.POST("/api/templates/preview", { body, signal }));

export function usePreview(document: Document, locale: Locale, onLocale: (locale: Locale) => void) {
  const [subscriber, setSubscriber] = useState<string | null>(null);
  const [samples, setSamples] = useState<Samples>({});
  const asked = useMemo(
    () => ({ document, locale, subscriber, context: contextOf(samples) }),
    [document, locale, subscriber, samples],
  );
  const [body] = useDebouncedValue(asked, 300);
  const { data, error } = useQuery({
    queryKey: ["preview", body],
    queryFn: ({ signal }) => render(body, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // A half-typed tag should not blank the email.
  const last = useRef<Rendered>(undefined);
  if (data) last.current = data;

  function choose(id: string | null) {
    setSubscriber(id);
    // Without a locale, the server says which variant this person gets.
    if (id)
      render({ document, subscriber: id }).then(
        (theirs) => onLocale(theirs.locale),
        () => {},
      );
  }
  const faults = error instanceof ApiError ? error.errors : [];
  return { asked, rendered: last.current, error, faults, choose, samples, setSamples };
}

export function Preview(props: ReturnType<typeof usePreview> & { isLayout: boolean }) {
  const { asked, rendered, error, faults, choose, samples, setSamples, isLayout } = props;
  const { t } = useTranslation("templates");
  const [view, setView] = useState<View>("desktop");
  const sampled = rendered?.variables.filter((path) => !path.startsWith("subscriber")) ?? [];
  const lacking = rendered?.missing.filter((path) => path.startsWith("subscriber")) ?? [];
  const notes = [
    ...(asked.subscriber && lacking.length
      ? [t("preview.wouldFail", { paths: lacking.join(", ") })]
      : []),
    ...(rendered?.warnings.map(serverText) ?? []),
  ];
  return (
    <Stack component="section" aria-label={t("preview.title")} className={classes.pane} gap="sm">
      <Group gap="xs">
        {useSession().can("subscribers:read") && (
          <SubscriberPicker
            value={asked.subscriber}
            onChange={choose}
            placeholder={t("preview.as")}
            flex={1}
            miw={160}
          />
        )}
        {sampled.length > 0 && (
          <Popover width={320} shadow="md" trapFocus>
            <Popover.Target>
              <Button variant="default">{t("preview.samples")}</Button>
            </Popover.Target>
            <Popover.Dropdown>
              <Stack gap="xs">
                {sampled.map((path) => (
                  <TextInput
                    key={path}
                    label={path}
                    value={samples[path] ?? ""}
                    onChange={({ target }) => setSamples({ ...samples, [path]: target.value })}
                  />
                ))}
              </Stack>
            </Popover.Dropdown>
          </Popover>
        )}
        <SegmentedControl
          aria-label={t("preview.title")}
          value={view}
          onChange={(chosen) => setView(chosen as View)}
          data={["desktop", "phone", "text"].map((value) => ({
            value,
            label: t(`preview.${value}`),
          }))}
        />
      </Group>
      {error && (
        <Alert color="red" p="xs">
          {serverText(faults[0]?.message ?? error.message)}
        </Alert>
      )}
      {!error && notes.length > 0 && (
        <Alert color="yellow" p="xs" role="status">
          {notes.map((note) => (
            <div key={note}>{note}</div>
          ))}
        </Alert>
      )}
      {rendered ? (
        <Email email={rendered} view={view} stale={Boolean(error)} hideSubject={isLayout} />
      ) : (
        !error && <Loading />
      )}
    </Stack>
  );
}

export function Email(props: {
  email: Rendered;
  view: View;
  stale?: boolean;
  hideSubject?: boolean;
}) {
  const { email, view, stale, hideSubject } = props;
  const { t } = useTranslation("templates");
  return (
    <>
      {!hideSubject && (
        <Card padding="xs" px="sm" radius="md">
          <Text fw={600}>{email.subject}</Text>
        </Card>
      )}
      {view === "text" || email.html === null ? (
        <Card radius="md" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {email.text}
        </Card>
      ) : (
        <Screen html={email.html} width={WIDTHS[view]} title={t("preview.title")} stale={stale} />
      )}
    </>
  );
}

/** Laid out at its real width, so that media queries hold, and then shrunk to fit. */
function Screen({
  html,
  width,
  title,
  stale,
}: {
  html: string;
  width: number;
  title: string;
  stale?: boolean;
}) {
  const room = useElementSize();
  const scale = Math.min(1, room.width / width) || 1;
  return (
    <div ref={room.ref} className={classes.stage} data-stale={stale || undefined}>
      <div
        className={classes.screen}
        style={{ width, transform: `translateX(-50%) scale(${scale})` }}
      >
        <HtmlFrame html={html} title={title} width={width} height={room.height / scale} />
      </div>
    </div>
  );
}
