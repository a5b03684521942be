import { TextInput, type TextInputProps } from "@mantine/core";
import i18next from "i18next";
import { useTranslation } from "react-i18next";
import { $api } from "@/api/client";
import { useSession } from "@/app/session";

const STYLES = {
  datetime: { dateStyle: "medium", timeStyle: "short" },
  date: { dateStyle: "medium" },
  day: { month: "short", day: "numeric" },
  time: { timeStyle: "short" },
  full: { dateStyle: "full", timeStyle: "long" },
} as const;

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** The browser's own variety of the chosen language, such as es-GT. */
const locale = () =>
  navigator.languages.find((tag) => tag.split("-")[0] === i18next.language) ?? i18next.language;

/** In the browser's time zone, unless another is given. */
export function formatDate(
  at: string | number | Date,
  style: keyof typeof STYLES = "datetime",
  timeZone?: string,
) {
  return new Date(at).toLocaleString(locale(), { ...STYLES[style], timeZone });
}

export function formatNumber(value: number, options?: Intl.NumberFormatOptions) {
  return value.toLocaleString(locale(), options);
}

/** The project's time in milliseconds, which in a test project may be far ahead. */
export function useNow(): number {
  const { project, can } = useSession();
  const enabled = project.is_test && can("project:read");
  const clock = $api.useQuery("get", "/api/clock", {}, { enabled, staleTime: 30_000 });
  return Date.now() + (clock.data ? Date.parse(clock.data.now) - clock.dataUpdatedAt : 0);
}

function relative(at: string, now: number) {
  const ahead = Date.parse(at) - now;
  if (Math.abs(ahead) > 7 * 86_400_000) return formatDate(at, "date");
  const format = new Intl.RelativeTimeFormat(locale(), {
    numeric: Math.abs(ahead) < 60_000 ? "auto" : "always",
  });
  const [unit, size] = UNITS.find(([, length]) => Math.abs(ahead) >= length) ?? ["second", 0];
  return format.format(size && Math.round(ahead / size), unit);
}

/** "3 hours ago" by the project's clock, or the date and time if `exact`. */
export function Time({ at, exact }: { at: string | null | undefined; exact?: boolean }) {
  useTranslation();
  const now = useNow();
  if (!at) return "—";
  return (
    <time dateTime={at} title={formatDate(at, "full")} style={{ whiteSpace: "nowrap" }}>
      {exact ? formatDate(at) : relative(at, now)}
    </time>
  );
}

type InstantProps = Omit<TextInputProps, "value" | "onChange"> & {
  value?: string | null;
  onChange: (instant: string | null) => void;
};

/** An RFC 3339 instant, typed in the browser's time zone. */
export function DateTimeInput({ value, onChange, ...input }: InstantProps) {
  const at = new Date(value ?? Number.NaN);
  const local = new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16);
  return (
    <TextInput
      {...input}
      type="datetime-local"
      max="9999-12-31T23:59"
      value={local ?? ""}
      onChange={({ target }) => onChange(new Date(target.value).toJSON())}
    />
  );
}
