import { NativeSelect, Stack, Text } from "@mantine/core";
import { Users } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import {
  PagedTable,
  type Schemas,
  StatusBadge,
  SubscriberPicker,
  serverText,
  TextLink,
  Time,
  useGo,
} from "@/kit";
import type { Position } from "../model/document";

type Status = Schemas["RunSummary"]["status"];
const STATUSES = [
  "running",
  "waiting",
  "waiting_for_reply",
  "paused_error",
  "completed",
  "cancelled",
];

interface PeopleProps {
  execution: string;
  /** With none, everyone in the execution. */
  at?: Position;
  status?: Status;
}

/** The runs that are at a card now, or that ended there. */
export function People({ execution, at, status: first }: PeopleProps) {
  const { t } = useTranslation("workflows");
  const go = useGo();
  const [status, setStatus] = useState(first);
  const [subscriber, setSubscriber] = useState<string | null>(null);
  return (
    <Stack gap="xs">
      <SubscriberPicker value={subscriber} onChange={setSubscriber} />
      <NativeSelect
        aria-label={t("status")}
        data={[
          { value: "", label: t("people.anyStatus") },
          ...STATUSES.map((value) => ({ value, label: t(`statuses.${value}`) })),
        ]}
        value={status ?? ""}
        onChange={({ target }) => setStatus((target.value || undefined) as Status)}
      />
      <PagedTable
        label={t("people.title")}
        path="/api/runs"
        query={{
          execution,
          step: at?.step,
          action: at?.index,
          status,
          subscriber: subscriber ?? undefined,
        }}
        refetchInterval={3000}
        filtered={Boolean(status || subscriber)}
        empty={{ icon: Users, title: t("people.empty") }}
        onRowClick={({ id }) => go("/runs/$id", { params: { id } })}
        columns={[
          {
            header: t("subscriber"),
            cell: ({ id, subscriber: who, subscriber_name: name, error, wake_at }) => (
              <>
                <TextLink
                  to="/runs/$id"
                  params={{ id }}
                  fw={500}
                  style={{ overflowWrap: "anywhere" }}
                >
                  {who ?? t("run.title", { id })}
                </TextLink>{" "}
                <Text span c="dimmed">
                  {name}
                </Text>
                {(error || wake_at) && (
                  <Text size="xs" c={error ? "red" : "dimmed"} lineClamp={3}>
                    {error ? (
                      serverText(error)
                    ) : (
                      <>
                        {t("run.until")} <Time at={wake_at} exact />
                      </>
                    )}
                  </Text>
                )}
              </>
            ),
          },
          {
            header: t("status"),
            align: "right",
            cell: (run) => <StatusBadge status={run.paused ? "paused" : run.status} />,
          },
        ]}
      />
    </Stack>
  );
}
