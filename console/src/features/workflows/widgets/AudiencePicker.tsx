import { Input, type InputWrapperProps, NativeSelect, Stack, TagsInput } from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { SubscriberPicker } from "@/kit";
import { asOption, Choice } from "./Choice";
import { useReferences, useVocabulary } from "./names";

export interface Audience {
  subscribers?: string[] | null;
  tag?: string | null;
  segment?: string | null;
  all?: true | null;
}

const KINDS = ["subscribers", "segment", "tag", "all"] as const;

interface AudienceProps extends Omit<InputWrapperProps, "onChange"> {
  /** An empty object is a choice not yet finished; nothing is one run about nobody. */
  value: Audience | null | undefined;
  onChange: (audience: Audience | undefined) => void;
  /** Whether "nobody" is on offer. */
  optional?: boolean;
  disabled?: boolean;
}

export const isFinished = (audience: Audience | null | undefined) =>
  !audience || KINDS.some((kind) => audience[kind]);

export function AudiencePicker({ value, onChange, optional, disabled, ...wrapper }: AudienceProps) {
  const { t } = useTranslation("workflows");
  const [begun, setBegun] = useState<string>("subscribers");
  const kind = !value && optional ? "nobody" : (KINDS.find((one) => value?.[one]) ?? begun);
  const tags = useVocabulary()?.tags ?? [];
  const segments = useReferences("segment", undefined, kind === "segment").options;
  const people = value?.subscribers ?? [];
  const setPeople = (ids: string[]) =>
    onChange(ids.length ? { subscribers: [...new Set(ids)] } : {});
  const input = {
    disabled,
    "aria-label": t(`audience.pick.${kind}`),
    placeholder: t(`audience.pick.${kind}`),
  };
  return (
    <Input.Wrapper labelElement="div" {...wrapper}>
      <Stack gap={6}>
        <NativeSelect
          aria-label={t("audience.label")}
          disabled={disabled}
          data={[...KINDS, ...(optional ? ["nobody"] : [])].map((one) => ({
            value: one,
            label: t(`audience.kinds.${one}`),
          }))}
          value={kind}
          onChange={({ target: { value: next } }) => {
            setBegun(next);
            onChange(next === "nobody" ? undefined : next === "all" ? { all: true } : {});
          }}
        />
        {kind === "tag" && (
          <Choice
            {...input}
            options={tags.map(asOption)}
            invent={(tag) => [asOption(tag)]}
            value={value?.tag}
            onChange={(tag) => onChange({ tag })}
          />
        )}
        {kind === "segment" && (
          <Choice
            {...input}
            options={segments}
            value={value?.segment}
            onChange={(segment) => onChange({ segment })}
          />
        )}
        {kind === "subscribers" && (
          <>
            <SubscriberPicker
              key={people.length}
              disabled={disabled}
              value={null}
              onChange={(id) => id && setPeople([...people, id])}
            />
            <TagsInput {...input} splitChars={[",", "\n"]} value={people} onChange={setPeople} />
          </>
        )}
      </Stack>
    </Input.Wrapper>
  );
}
