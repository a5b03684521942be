import { Grid, Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { useIsFetching } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { formatNumber, Loading, PageHeader, Section, Slot, TextLink, useSession } from "@/kit";
import { FirstSteps } from "./FirstSteps";
import classes from "./Home.module.css";
import { Charts, Figures } from "./Sends";
import { useRunTotals } from "./totals";

const PERIODS = [7, 30, 90];

export default function Home() {
  const { t } = useTranslation("home");
  const { can, project } = useSession();
  const [days, setDays] = useState(30);
  const seesSends = can("deliveries:read");
  return (
    <>
      <PageHeader
        title={t("title")}
        description={t("description", { name: project.name })}
        actions={
          seesSends && (
            <SegmentedControl
              size="xs"
              aria-label={t("period")}
              value={String(days)}
              onChange={(value) => setDays(Number(value))}
              data={PERIODS.map((one) => ({ value: String(one), label: t("days", { days: one }) }))}
            />
          )
        }
      />
      <Grid>
        {seesSends && (
          <Grid.Col span={{ base: 12, md: 8 }}>
            <Stack>
              <Figures days={days} />
              <Charts days={days} />
            </Stack>
          </Grid.Col>
        )}
        <Grid.Col span={{ base: 12, md: seesSends ? 4 : 8 }}>
          <Stack>
            <FirstSteps />
            <Attention />
            <Busiest />
          </Stack>
        </Grid.Col>
      </Grid>
    </>
  );
}

function Attention() {
  const { t } = useTranslation("home");
  const loading = useIsFetching({ predicate: ({ state }) => state.status === "pending" }) > 0;
  return (
    <Section title={t("attention.title")}>
      <div>
        <Slot name="home.attention" />
        <div className={classes.allWell}>
          {loading ? (
            <Loading rows={1} />
          ) : (
            <Group gap="xs" c="dimmed" wrap="nowrap">
              <CircleCheck size={18} color="var(--mantine-color-green-6)" />
              {t("attention.none")}
            </Group>
          )}
        </div>
      </div>
    </Section>
  );
}

function Busiest() {
  const { t } = useTranslation("home");
  const workflows = useRunTotals().data?.items.slice(0, 6);
  if (!workflows?.length) return null;
  return (
    <Section title={t("inProgress")}>
      <Stack gap="xs">
        {workflows.map(({ workflow: key, name, in_progress }) => (
          <Group key={key} justify="space-between" wrap="nowrap">
            <TextLink to="/workflows/$key" params={{ key }} truncate>
              {name ?? key}
            </TextLink>
            <Text c="dimmed">{formatNumber(in_progress)}</Text>
          </Group>
        ))}
      </Stack>
    </Section>
  );
}
