import { ColorSwatch, Group, Text, Tooltip } from "@mantine/core";
import { formatNumber } from "./dates";
import classes from "./kit.module.css";

interface ChartProps {
  label: string;
  /** `color` is one of the theme's, such as "brand" or "red". */
  series: { key: string; label: string; color: string }[];
  bars: { label: string; values: Record<string, number> }[];
  height?: number;
  /** Written across the chart while every bar is zero. */
  empty?: string;
}

/** The least round number, with a whole half, that is not below the value. */
function ceiling(value: number) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return ([2, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10) * magnitude;
}

const fill = (color: string) => `var(--mantine-color-${color}-5)`;

/** Stacked bars. */
export function BarChart({ label, series, bars, height = 200, empty }: ChartProps) {
  const totals = bars.map(({ values }) =>
    series.reduce((sum, { key }) => sum + (values[key] ?? 0), 0),
  );
  const top = ceiling(Math.max(...totals));
  const labelEvery = Math.ceil(bars.length / 7);
  return (
    <figure aria-label={label} style={{ margin: 0 }}>
      <div className={classes.chart}>
        <div className={classes.scale} aria-hidden>
          {[top, top / 2, 0].map((mark) => (
            <span key={mark}>{formatNumber(mark, { notation: "compact" })}</span>
          ))}
        </div>
        <div className={classes.plot} style={{ height }}>
          {empty && !totals.some(Boolean) && <Text className={classes.nothing}>{empty}</Text>}
          {bars.map(({ label: name, values }, index) => {
            const parts = series.map(
              (one) => `${one.label}: ${formatNumber(values[one.key] ?? 0)}`,
            );
            const summary = [name, ...parts].join(" · ");
            return (
              <Tooltip key={index} label={summary} openDelay={0}>
                <div className={classes.bar} role="img" aria-label={summary}>
                  {series
                    .filter(({ key }) => values[key])
                    .map(({ key, color }) => (
                      <div
                        key={key}
                        style={{ height: `${(100 * values[key]) / top}%`, background: fill(color) }}
                      />
                    ))}
                </div>
              </Tooltip>
            );
          })}
        </div>
        <div className={classes.labels} aria-hidden>
          {bars.map((bar, index) => (
            <span key={index}>{(bars.length - 1 - index) % labelEvery === 0 && bar.label}</span>
          ))}
        </div>
      </div>
      <Group gap="md" mt="sm" justify="center" display={series.length > 1 ? "flex" : "none"}>
        {series.map((one) => (
          <Group key={one.key} gap={6}>
            <ColorSwatch color={fill(one.color)} size={9} withShadow={false} />
            <Text size="xs" c="dimmed">
              {one.label}
            </Text>
          </Group>
        ))}
      </Group>
    </figure>
  );
}
