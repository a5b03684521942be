import { useTranslation } from "react-i18next";
import { asOption, Choice } from "@/features/workflows/widgets/Choice";
import { $api, type Schemas, type WidgetProps } from "@/kit";

export function useObjects() {
  const { t } = useTranslation("records");
  const list = $api.useQuery("get", "/api/objects");
  const nameOf = ({ key, label }: Schemas["Object"]) =>
    label ?? (key === "subscriber" ? t("subscriber") : key);
  return { list, objects: list.data?.items ?? [], nameOf };
}

type Props = Pick<WidgetProps<string>, "value" | "onChange"> & {
  input: Partial<WidgetProps["input"]>;
};

/** A new name can be typed, since a rule may come before the first record. */
export default function ObjectWidget({ input, value, onChange }: Props) {
  const { objects, nameOf } = useObjects();
  return (
    <Choice
      {...input}
      clearable={!input.withAsterisk}
      options={objects.map((one) => ({ value: one.key, label: nameOf(one) }))}
      invent={(typed) => [asOption(typed)]}
      value={value}
      onChange={onChange}
    />
  );
}
