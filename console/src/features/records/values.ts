export const shown = (value: unknown) =>
  typeof value === "string" ? value : value == null ? "—" : JSON.stringify(value);
