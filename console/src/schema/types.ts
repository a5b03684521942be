import type { Fault } from "@/api/client";

// biome-ignore lint/suspicious/noExplicitAny: schemas are open-ended, and come from the server.
export type JsonSchema = Record<string, any>;
export type Values = Record<string, unknown>;

export interface SchemaFormProps {
  schema: JsonSchema;
  value: Values;
  onChange: (value: Values) => void;
  /** The server's `errors`. */
  faults?: readonly Fault[];
  /** Where this form's value sits in what was sent, such as "config". */
  prefix?: string;
  disabled?: boolean;
  /** Top-level fields to leave out. */
  omit?: string[];
  /** Widgets by field name, for fields whose schema names none. */
  widgets?: Record<string, string>;
  /** Handed to every widget. */
  context?: Values;
}

export interface WidgetProps<Value = unknown> {
  value: Value | undefined;
  /** Undefined or null empties the field. */
  onChange: (value: Value | null | undefined) => void;
  /** Ready to spread on one of Mantine's inputs. */
  input: {
    label: string;
    description?: string;
    error?: string;
    withAsterisk: boolean;
    disabled: boolean;
  };
  /** With references resolved, and without the null alternative. */
  schema: JsonSchema;
  /** As the server's faults name it. */
  path: string;
  /** The whole form, for `context`, `faults` and the other fields. */
  form: SchemaFormProps;
}
