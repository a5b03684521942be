import { Box, Button, Group, Table, VisuallyHidden } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, dataOf } from "@/api/client";
import type { paths } from "@/api/schema";
import classes from "./kit.module.css";
import { type EmptyProps, EmptyState, ErrorState, Loading } from "./states";

export interface Column<Row> {
  /** Leave it out for a column of buttons. */
  header?: string;
  cell: (row: Row) => ReactNode;
  width?: number | string;
  align?: "right";
}

interface TableProps<Row> {
  /** Names the table for screen readers. */
  label: string;
  columns: Column<Row>[];
  empty?: EmptyProps;
  /** A filter is on, so no rows means no matches. */
  filtered?: boolean;
  /** For the mouse. The keyboard needs a link or a button in the row as well. */
  onRowClick?: (row: Row) => void;
}

interface Rows<Row> {
  /** Undefined while they load. */
  rows: readonly Row[] | undefined;
  error?: unknown;
  retry?: () => void;
}

/** Not on a control, not in a menu or dialog opened from the row, and not to select text. */
function isOnRow({ target, currentTarget }: MouseEvent) {
  const element = target as HTMLElement;
  const control = element.closest("a, button, input, label");
  return currentTarget.contains(element) && !control && !getSelection()?.toString();
}

export function DataTable<Row>(props: TableProps<Row> & Rows<Row>) {
  const { label, columns, rows, error, retry, empty, filtered, onRowClick } = props;
  const { t } = useTranslation();

  function content() {
    if (!rows && error) return <ErrorState error={error} retry={retry} />;
    if (!rows)
      return (
        <Box p="md">
          <Loading />
        </Box>
      );
    if (!rows.length && filtered) {
      return <EmptyState icon={SearchX} title={t("noMatches")} description={t("noMatchesHint")} />;
    }
    if (!rows.length) return <EmptyState {...(empty ?? { title: t("empty") })} />;
    return (
      <Table aria-label={label} horizontalSpacing="md" verticalSpacing={10} tabularNums>
        <Table.Thead>
          <Table.Tr>
            {columns.map(({ header, width, align }, at) => (
              <Table.Th key={at} w={width} ta={align}>
                {header || <VisuallyHidden>{t("actions")}</VisuallyHidden>}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row, index) => (
            <Table.Tr
              key={(row as { id?: string }).id ?? (row as { key?: string }).key ?? index}
              data-clickable={onRowClick ? true : undefined}
              onClick={(event) => isOnRow(event) && onRowClick?.(row)}
            >
              {columns.map(({ cell, align }, at) => (
                <Table.Td key={at} ta={align}>
                  {cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    );
  }

  return <div className={classes.table}>{content()}</div>;
}

type Listing<Row, Query> = {
  get: {
    parameters: { query?: Query };
    responses: { 200: { content: { "application/json": { items: Row[] } } } };
  };
};
type ListPath = {
  [P in keyof paths]: paths[P] extends Listing<unknown, unknown> ? P : never;
}[keyof paths];
type RowOf<P extends ListPath> = paths[P] extends Listing<infer Row, unknown> ? Row : never;

interface PagedProps<P extends ListPath> extends TableProps<RowOf<P>> {
  path: P;
  params?: Record<string, string>;
  query?: paths[P] extends Listing<unknown, infer Query> ? Query : never;
  pageSize?: number;
  /** Milliseconds between refreshes. */
  refetchInterval?: number;
}

/** One of the API's lists, a page at a time. */
export function PagedTable<P extends ListPath>(props: PagedProps<P>) {
  const { path, params, query, pageSize = 25, refetchInterval, ...table } = props;
  const { t } = useTranslation();
  const list = JSON.stringify([path, params, query]);
  const [visited, setVisited] = useState({ list, cursors: [] as string[] });
  const cursors = visited.list === list ? visited.cursors : [];
  const init = {
    params: {
      path: params,
      query: { ...(query as object), limit: pageSize, cursor: cursors.at(-1) },
    },
  };
  const page = useQuery({
    queryKey: ["get", path, init],
    queryFn: ({ signal }) =>
      dataOf<{ items: RowOf<P>[]; next: string | null }>(
        api.GET(path as never, { ...init, signal } as never),
      ),
    placeholderData: keepPreviousData,
    refetchInterval,
  });
  const next = page.isPlaceholderData ? null : page.data?.next;
  const turn = (to: string[]) => setVisited({ list, cursors: to });
  return (
    <div aria-busy={page.isPlaceholderData}>
      <DataTable {...table} rows={page.data?.items} error={page.error} retry={page.refetch} />
      {(page.data?.next || cursors.length > 0) && (
        <Group justify="flex-end" gap="xs" mt="sm">
          <Button
            variant="default"
            size="xs"
            disabled={!cursors.length}
            onClick={() => turn(cursors.slice(0, -1))}
          >
            {t("previous")}
          </Button>
          <Button
            variant="default"
            size="xs"
            disabled={!page.data?.next}
            onClick={() => next && turn([...cursors, next])}
          >
            {t("next")}
          </Button>
        </Group>
      )}
    </div>
  );
}
