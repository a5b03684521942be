import { Card, Group, Text, TextInput, Title } from "@mantine/core";
import { useDebouncedCallback, useDocumentTitle } from "@mantine/hooks";
import { ChevronLeft, Search } from "lucide-react";
import { Fragment, type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import classes from "./kit.module.css";
import { TextLink } from "./links";

interface HeaderProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  badge?: ReactNode;
  back?: { to: string; label: string; params?: Record<string, string> };
}

export function PageHeader({ title, description, actions, badge, back }: HeaderProps) {
  useDocumentTitle(`${title} · Rumbo`);
  return (
    <Group justify="space-between" align="flex-end" mb="lg">
      <div className={classes.heading}>
        {back && (
          <TextLink to={back.to} params={back.params} c="dimmed" className={classes.back}>
            <ChevronLeft size={14} />
            {back.label}
          </TextLink>
        )}
        <Group gap="sm">
          <Title order={1}>{title}</Title>
          {badge}
        </Group>
        {description && (
          <Text c="dimmed" mt={2} component="div">
            {description}
          </Text>
        )}
      </div>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

/** A titled card. */
export function Section(props: Omit<HeaderProps, "back" | "badge"> & { children?: ReactNode }) {
  return (
    <Card component="section">
      <Group
        justify="space-between"
        align="flex-start"
        wrap="nowrap"
        mb={props.children ? "md" : 0}
      >
        <div>
          <Title order={2}>{props.title}</Title>
          {props.description && <Text c="dimmed">{props.description}</Text>}
        </div>
        {props.actions && (
          <Group gap="xs" flex="none">
            {props.actions}
          </Group>
        )}
      </Group>
      {props.children}
    </Card>
  );
}

/** The row of filters above a table. */
export function Toolbar({ children }: { children: ReactNode }) {
  return (
    <Group gap="xs" mb="md">
      {children}
    </Group>
  );
}

/** Labels and their values. An empty value shows as a dash. */
export function Details({ items }: { items: [label: string, value: ReactNode][] }) {
  return (
    <dl className={classes.details}>
      {items.map(([label, value]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{value == null || value === "" ? "—" : value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function Stat({
  label,
  value,
  hint,
}: {
  label: string;
  value: ReactNode;
  hint?: ReactNode;
}) {
  return (
    <Card padding="md">
      <Text c="dimmed">{label}</Text>
      <Text fz={26} fw={600} lh={1.35} component="div">
        {value}
      </Text>
      {hint && (
        <Text c="dimmed" size="xs">
          {hint}
        </Text>
      )}
    </Card>
  );
}

interface SearchProps {
  value: string | undefined;
  /** Called once typing pauses. */
  onChange: (value: string) => void;
  placeholder?: string;
}

export function SearchInput({ value = "", onChange, placeholder }: SearchProps) {
  const { t } = useTranslation();
  const [typed, setTyped] = useState(value);
  const input = useRef<HTMLInputElement>(null);
  const report = useDebouncedCallback(onChange, 200);
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(value);
  }, [value]);
  return (
    <TextInput
      ref={input}
      type="search"
      w={300}
      aria-label={t("search")}
      placeholder={placeholder ?? t("search")}
      leftSection={<Search size={15} />}
      value={typed}
      onChange={({ target }) => {
        setTyped(target.value);
        report(target.value.trim());
      }}
    />
  );
}
