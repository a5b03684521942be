import { Button, Popover, Tabs } from "@mantine/core";
import { CircleAlert, Play, TriangleAlert } from "lucide-react";
import { useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import {
  $api,
  Loaded,
  Slot,
  TextLink,
  usePathParams,
  useQueryParams,
  useSession,
  useSlot,
} from "@/kit";
import { type Definitions, useDefinitions } from "./definitions";
import { useDraft, type Workflow } from "./editor/draft";
import { Editor } from "./editor/Editor";
import { ProblemList } from "./editor/ProblemList";
import { placeProblems, SETTINGS } from "./editor/problems";
import { SaveFailure, SaveState } from "./editor/SaveState";
import { Settings } from "./editor/Settings";
import { Activity } from "./runs/Activity";
import { StartDialog } from "./runs/StartDialog";
import { TopBar } from "./TopBar";
import { PublishDialog } from "./versions/PublishDialog";
import { Versions } from "./versions/Versions";
import { WorkflowMenu } from "./WorkflowMenu";
import { WorkflowStatus } from "./WorkflowStatus";
import classes from "./workflows.module.css";

export default function WorkflowPage() {
  const { key } = usePathParams();
  const workflow = $api.useQuery(
    "get",
    "/api/workflows/{key}",
    { params: { path: { key } } },
    { gcTime: 0 },
  );
  const definitions = useDefinitions();
  if (workflow.data && definitions.data)
    return <Opened workflow={workflow.data} definitions={definitions.data} />;
  return (
    <div className={classes.sheet}>
      <Loaded<unknown> query={workflow.data ? definitions : workflow}>{() => null}</Loaded>
    </div>
  );
}

function Opened({
  workflow: fetched,
  definitions,
}: {
  workflow: Workflow;
  definitions: Definitions;
}) {
  const { t } = useTranslation("workflows");
  const { can } = useSession();
  const [search, setSearch] = useQueryParams();
  const draft = useDraft(fetched);
  const { saved } = draft.state;
  const { workflow } = saved;
  const [chosen, setChosen] = useState<string[]>([]);
  const [dialog, setDialog] = useState<"publish" | "start" | "problems">();
  const problems = useMemo(() => placeProblems(saved.doc, saved.workflow.problems), [saved]);
  const all = [...problems.values()].flat();
  const errors = all.filter((one) => one.severity === "error").length;

  const tabs = [
    { id: "editor", label: "tabs.editor" },
    ...(can("runs:read") ? [{ id: "activity", label: "tabs.activity" }] : []),
    ...useSlot("workflow.tabs"),
    { id: "versions", label: "tabs.versions" },
    { id: SETTINGS, label: "tabs.settings" },
  ];
  const tab = tabs.find((one) => one.id === search.tab)?.id ?? "editor";
  const open = (id: string | null) =>
    setSearch({ tab: id === "editor" ? undefined : id, version: undefined });
  const close = () => setDialog(undefined);
  function show(place: string) {
    close();
    open(place === SETTINGS ? SETTINGS : "editor");
    setChosen(place === SETTINGS ? [] : [place]);
  }

  const editable = can("workflows:write");
  const shared = { draft, definitions, editable };
  const isEdited = workflow.has_unpublished_changes || !draft.isSaved;
  const actions = (
    <>
      {editable && <SaveState draft={draft} />}
      {all.length > 0 && (
        <Popover
          opened={dialog === "problems"}
          onDismiss={close}
          position="bottom-end"
          width={380}
          shadow="md"
          trapFocus
          returnFocus
        >
          <Popover.Target>
            <Button
              variant="subtle"
              size="xs"
              color={errors ? "red" : "orange"}
              leftSection={errors ? <CircleAlert size={15} /> : <TriangleAlert size={15} />}
              onClick={() => setDialog(dialog ? undefined : "problems")}
            >
              {errors
                ? t("problems.errors", { count: errors })
                : t("problems.warnings", { count: all.length })}
            </Button>
          </Popover.Target>
          <Popover.Dropdown p={6} mah="60vh" style={{ overflowY: "auto" }}>
            <ProblemList problems={all} doc={saved.doc} definitions={definitions} onShow={show} />
          </Popover.Dropdown>
        </Popover>
      )}
      {can("runs:start") && workflow.version && (
        <Button
          variant="default"
          leftSection={<Play size={14} />}
          onClick={() => setDialog("start")}
        >
          {t("start.button")}
        </Button>
      )}
      {can("workflows:publish") && (
        <Button
          disabled={!isEdited}
          onClick={async () => (await draft.save()) && setDialog("publish")}
        >
          {t("publish.button")}
        </Button>
      )}
      <WorkflowMenu workflow={workflow} before={draft.save} />
    </>
  );

  function content() {
    if (tab === "editor")
      return <Editor {...shared} {...{ problems, chosen }} onChoose={setChosen} />;
    if (tab === "versions") return <Versions {...shared} />;
    return (
      <div className={classes.sheet}>
        {tab === "activity" && <Activity workflow={workflow} />}
        {tab === SETTINGS && (
          <Settings {...shared} disabled={!editable} problems={problems.get(SETTINGS) ?? []} />
        )}
        <Slot name="workflow.tabs" id={tab} props={{ workflow }} />
      </div>
    );
  }

  return (
    <Tabs value={tab} onChange={open} activateTabWithKeyboard={false} display="contents">
      <TopBar
        up={
          <TextLink to="/workflows" c="dimmed">
            {t("title")}
          </TextLink>
        }
        title={String(draft.doc.name || workflow.key)}
        status={<WorkflowStatus workflow={workflow} />}
        actions={actions}
      >
        <Tabs.List className={classes.tabs}>
          {tabs.map(({ id = "", label = "" }) => (
            <Tabs.Tab key={id} value={id} px={12}>
              {t(label)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
      </TopBar>
      <SaveFailure draft={draft} />
      <Tabs.Panel value={tab} className={classes.stage}>
        {content()}
      </Tabs.Panel>
      {dialog === "publish" && (
        <PublishDialog {...{ draft, definitions }} problems={all} onShow={show} onClose={close} />
      )}
      {dialog === "start" && <StartDialog workflow={workflow} onClose={close} />}
    </Tabs>
  );
}
