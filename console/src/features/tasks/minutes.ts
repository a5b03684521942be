export const MINUTES_IN: Record<string, number> = { minutes: 1, hours: 60, days: 1440 };

/** In the largest unit that makes a whole number of it. */
export function asPeriod(minutes: number) {
  const unit =
    Object.keys(MINUTES_IN).findLast((one) => minutes % MINUTES_IN[one] === 0) ?? "minutes";
  return { duration: minutes / MINUTES_IN[unit], unit };
}
