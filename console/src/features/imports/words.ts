import { serverText } from "@/kit";

/** The server puts the column's heading before its sentence, and only the latter is translated. */
export function rowProblem(message: string): string {
  const at = message.indexOf(": ");
  if (at < 0) return serverText(message);
  return message.slice(0, at + 2) + serverText(message.slice(at + 2));
}
