import {
  Button,
  Card,
  Input,
  Radio,
  SegmentedControl,
  SimpleGrid,
  Stack,
  TextInput,
} from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { useTranslation } from "react-i18next";
import { DraftPreview } from "@/features/channels/DraftPreview";
import { useDefinitions } from "@/features/workflows/definitions";
import { ConfigForm } from "@/features/workflows/editor/ConfigForm";
import {
  type Audience,
  AudiencePicker,
  isFinished,
} from "@/features/workflows/widgets/AudiencePicker";
import {
  $api,
  ApiError,
  api,
  confirm,
  dataOf,
  Form,
  formatNumber,
  Loaded,
  PageHeader,
  type Schemas,
  Section,
  Slot,
  serverText,
  useAction,
  useApiForm,
  useGo,
  usePathParams,
  useQueryParams,
  useSession,
} from "@/kit";
import { wallTime } from "./When";

const CHANNELS = ["email", "push", "sms"] as const;
const TIMINGS = ["now", "later", "local"] as const;

export default function Composer() {
  const { id } = usePathParams();
  const [{ copy }] = useQueryParams();
  const source = id ?? copy;
  const query = $api.useQuery(
    "get",
    "/api/broadcasts/{id}",
    { params: { path: { id: String(source) } } },
    { enabled: Boolean(source), gcTime: 0 },
  );
  if (!source) return <BroadcastForm />;
  return <Loaded query={query}>{(from) => <BroadcastForm id={id} from={from} />}</Loaded>;
}

/** As a datetime-local input takes it. The API also accepts instants, which are shown in `zone`. */
function typedTime(at: string, timeZone: string) {
  const hasOffset = /(Z|[+-]\d\d:\d\d)$/.test(at);
  const local = hasOffset ? new Date(at).toLocaleString("sv", { timeZone }) : at;
  return local.replace(" ", "T").slice(0, 16);
}

function BroadcastForm({ id, from }: { id?: string; from?: Schemas["Broadcast"] }) {
  const { t } = useTranslation("broadcasts");
  const go = useGo();
  const { project, can } = useSession();
  const zone = project.timezone ?? "UTC";
  const definitions = useDefinitions();
  const asDraft = useRef(false);
  // By channel, so that a look at another one loses nothing.
  const written = useRef<Record<string, Record<string, unknown>>>({});
  const planned = id && from?.send_at;

  const form = useApiForm({
    initialValues: {
      name: from?.name ?? "",
      channel: from?.channel ?? "email",
      audience: (from?.audience ?? {}) as Audience,
      message: from?.message ?? {},
      timing: planned ? (from.in_each_zone ? "local" : "later") : "now",
      send_at: planned ? typedTime(planned, zone) : "",
    },
    submit: async ({ timing, send_at, ...plan }): Promise<Schemas["Broadcast"] | undefined> => {
      const draft = asDraft.current;
      asDraft.current = false;
      if (!isFinished(plan.audience)) {
        const message = t("chooseAudience");
        throw new ApiError(422, message, [{ path: "audience", message }]);
      }
      const offset = project.timezone || timing === "local" ? "" : "Z";
      const body = {
        ...plan,
        data: from?.data ?? {},
        send_at: timing === "now" ? null : send_at + offset,
        in_each_zone: timing === "local",
        draft,
      };
      if (!draft && !(await agreed(body))) return undefined;
      return dataOf(
        id
          ? api.PUT("/api/broadcasts/{id}", { params: { path: { id } }, body })
          : api.POST("/api/broadcasts", { body }),
      );
    },
    onSuccess: (saved) => saved && go("/broadcasts/$id", { params: { id: saved.id } }),
  });
  const { channel, message, audience, timing } = form.values;
  const size = useQuery({
    queryKey: ["audience size", audience],
    queryFn: () => dataOf(api.POST("/api/drafts/audience", { body: { audience } })),
    enabled: isFinished(audience) && can("subscribers:read"),
  }).data?.count;
  const people =
    size === undefined ? t("theAudience") : t("count", { count: size, n: formatNumber(size) });

  async function agreed(body: Schemas["BroadcastPlan"]): Promise<boolean> {
    const { warnings } = await dataOf(api.POST("/api/broadcasts/check", { body }));
    const at = timing !== "now" && wallTime(form.values.send_at);
    const notes = warnings.map((warning) => serverText(warning.message));
    return confirm({
      title: t(`confirm.${timing}`, { people, at, zone }),
      message: [t("confirm.hint"), ...notes].join(" "),
      confirmLabel: t(timing === "now" ? "send" : "schedule"),
    });
  }

  const type = `comms.send_${channel}`;
  // An edit of the message clears the form's error about it, and what was said no longer holds.
  const problems = (form.errors.message ? form.faults : [])
    .filter(({ path }) => path.split(".")[0] === "message")
    .map(({ path, message }) => ({
      path: path.replace(/^message\.?/, ""),
      message: serverText(message),
      severity: "error" as const,
      place: type,
      blank: false,
    }));
  const switchChannel = (next: typeof channel) => {
    written.current[channel] = message;
    form.setValues({ channel: next, message: written.current[next] ?? {} });
  };
  const saveDraft = () => {
    asDraft.current = true;
    form.save();
  };
  return (
    <>
      <PageHeader
        title={t(id ? "editTitle" : "new")}
        back={{ to: "/broadcasts", label: t("title") }}
      />
      <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: "start" }}>
        <Card>
          <Form
            form={form}
            submitLabel={t(timing === "now" ? "send" : "schedule")}
            actions={
              <Button variant="default" onClick={saveDraft} disabled={form.saving}>
                {t("saveDraft")}
              </Button>
            }
          >
            <TextInput
              label={t("name")}
              description={t("nameHint")}
              required
              {...form.getInputProps("name")}
            />
            <AudiencePicker
              label={t("audience")}
              description={size !== undefined && t("sizeNow", { people })}
              inputWrapperOrder={["label", "input", "description", "error"]}
              withAsterisk
              error={form.errors.audience}
              value={audience}
              onChange={(next) => form.setFieldValue("audience", next ?? {})}
            />
            <Input.Wrapper label={t("channel")} labelElement="div">
              <SegmentedControl
                fullWidth
                aria-label={t("channel")}
                data={CHANNELS.map((value) => ({ value, label: t(`channels.${value}`) }))}
                value={channel}
                onChange={(next) => switchChannel(next as typeof channel)}
              />
            </Input.Wrapper>
            <Loaded query={definitions}>
              {({ actions }) => (
                <ConfigForm
                  key={type}
                  type={type}
                  schema={actions[type]?.config_schema ?? {}}
                  omit={["to"]}
                  value={message}
                  onChange={(next) => form.setValues({ message: next })}
                  problems={problems}
                  disabled={false}
                />
              )}
            </Loaded>
            <Radio.Group label={t("when")} {...form.getInputProps("timing")}>
              <Stack gap="xs" mt={4}>
                {TIMINGS.map((value) => (
                  <Radio key={value} value={value} label={t(`timings.${value}`)} />
                ))}
              </Stack>
            </Radio.Group>
            {timing !== "now" && (
              <TextInput
                type="datetime-local"
                max="2199-12-31T23:59"
                label={t("dateAndTime")}
                description={t(`timingHints.${timing}`, { zone })}
                required
                {...form.getInputProps("send_at")}
              />
            )}
            <Slot
              name="broadcast.send"
              props={{ plan: { channel, message, audience, data: from?.data }, count: size }}
            />
          </Form>
        </Card>
        <Section title={t("preview")}>
          <DraftPreview
            {...{ channel, message, data: from?.data }}
            below={(subscriber) =>
              channel === "email" && <TestSend {...{ message, subscriber, data: from?.data }} />
            }
          />
        </Section>
      </SimpleGrid>
    </>
  );
}

function TestSend(test: Pick<Schemas["SingleMessage"], "message" | "subscriber" | "data">) {
  const { t } = useTranslation("broadcasts");
  const { member, can } = useSession();
  const body = { ...test, to: member.email, message: { ...test.message, transactional: true } };
  const send = useAction(() => api.POST("/api/messages", { body }), {
    success: t("testQueued", { to: member.email }),
  });
  return (
    can("messages:send") && (
      <Button variant="default" ml="auto" loading={send.isPending} onClick={() => send.mutate()}>
        {t("test")}
      </Button>
    )
  );
}
