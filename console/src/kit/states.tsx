import { Button, Skeleton, Stack, Text, ThemeIcon } from "@mantine/core";
import { CircleAlert, Inbox, type LucideIcon, SearchX } from "lucide-react";
import { type ComponentType, type ReactNode, Suspense } from "react";
import { useTranslation } from "react-i18next";
import { ApiError } from "@/api/client";
import { serverText } from "@/i18n";

export interface EmptyProps {
  title: string;
  description?: ReactNode;
  icon?: LucideIcon;
  action?: ReactNode;
  color?: string;
  /** It is all that the page shows, so its title is the page's heading. */
  isPage?: boolean;
}

export function EmptyState(props: EmptyProps) {
  const { title, description, icon: Icon = Inbox, action, color, isPage } = props;
  return (
    <Stack align="center" gap={6} py={48} px="md" ta="center">
      <ThemeIcon variant="light" color={color ?? "gray"} size={44} radius="xl" mb={6}>
        <Icon size={20} />
      </ThemeIcon>
      <Text fw={600} component={isPage ? "h1" : "p"}>
        {title}
      </Text>
      {description && (
        <Text c="dimmed" maw={420} mb={action ? "xs" : 0}>
          {description}
        </Text>
      )}
      {action}
    </Stack>
  );
}

export function ErrorState({ error, retry }: { error: unknown; retry?: () => void }) {
  const { t } = useTranslation();
  if (error instanceof ApiError && error.status === 404) {
    return <EmptyState isPage icon={SearchX} title={t("notFound")} description={error.detail} />;
  }
  return (
    <div role="alert">
      <EmptyState
        icon={CircleAlert}
        color="red"
        title={t("failed")}
        description={serverText(error instanceof Error ? error.message : String(error))}
        action={
          retry && (
            <Button variant="default" onClick={() => retry()}>
              {t("retry")}
            </Button>
          )
        }
      />
    </div>
  );
}

export function Loading({ rows = 4 }: { rows?: number }) {
  const { t } = useTranslation();
  return (
    <Stack role="status" aria-busy aria-label={t("loading")} gap="md" py="xs">
      {Array.from({ length: rows }, (_, row) => (
        <Skeleton key={row} height={18} width={`${100 - (row % 3) * 14}%`} />
      ))}
    </Stack>
  );
}

export interface QueryState<T> {
  data: T | undefined;
  error: unknown;
  refetch: () => unknown;
}

/** Shows a query's loading and error states, and then its data. */
export function Loaded<T>(props: { query: QueryState<T>; children: (data: T) => ReactNode }) {
  const { data, error, refetch } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? <ErrorState error={error} retry={refetch} /> : <Loading />;
}

export function suspended<P extends object>(Component: ComponentType<P>) {
  return (props: P) => (
    <Suspense fallback={<Loading rows={2} />}>
      <Component {...props} />
    </Suspense>
  );
}
