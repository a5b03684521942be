/** The draft being edited: its history, and its saving itself. */

import { useBlocker } from "@tanstack/react-router";
import { useEffect, useState, useSyncExternalStore } from "react";
import { ApiError, api, confirm, dataOf, queryClient, type Schemas } from "@/kit";
import { type Doc, openDocument, storedDocument } from "../model/document";
import { begin, type History, record, redo, undo } from "../model/history";
import { say } from "../words/text";

export type Workflow = Schemas["Workflow"];

const PAUSE_MS = 500;
const RETRY_MS = 5000;

export interface DraftState {
  history: History<Doc>;
  /** What the server has. Its problems are placed by this document, not by the one on screen. */
  saved: { doc: Doc; workflow: Workflow };
  /** Why the latest save was refused. */
  failure?: Error;
}

export const isConflict = (error: unknown) => error instanceof ApiError && error.status === 409;
export const workflowQuery = (key: string) =>
  ["get", "/api/workflows/{key}", { params: { path: { key } } }] as const;

export class Draft {
  state: DraftState;
  private listeners = new Set<() => void>();
  private timer?: number;
  private saving = Promise.resolve(true);
  /** The last save that got no answer, which the server may have all the same. */
  private unanswered?: Doc;

  constructor(workflow: Workflow) {
    const doc = openDocument(workflow.draft);
    this.state = { history: begin(doc), saved: { doc, workflow } };
  }

  get doc() {
    return this.state.history.present;
  }

  get isSaved() {
    return this.doc === this.state.saved.doc;
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** Edits with the same `burst` that follow each other closely are undone together. */
  edit = (change: (doc: Doc) => Doc, burst?: string) =>
    this.travel(
      record(
        this.state.history,
        change(this.doc),
        burst ? { key: burst, at: Date.now() } : undefined,
      ),
    );
  undo = () => this.travel(undo(this.state.history));
  redo = () => this.travel(redo(this.state.history));

  /** Resolves to whether the server now has all that was typed. Saves never overlap. */
  save = (): Promise<boolean> => {
    clearTimeout(this.timer);
    this.saving = this.saving.then(() => this.send());
    return this.saving;
  };

  /** Takes in what the server says now. Someone else's save shows only if nothing here is unsaved. */
  receive(workflow: Workflow) {
    const { saved } = this.state;
    if (workflow.revision === saved.workflow.revision) {
      if (workflow !== saved.workflow) this.set({ saved: { ...saved, workflow } });
    } else if (workflow.revision > saved.workflow.revision && this.isSaved) {
      this.set(new Draft(workflow).state);
    }
  }

  /** Ends a conflict. After taking theirs, undo brings back what was typed here. */
  async resolve(keep: "mine" | "theirs") {
    const workflow = await dataOf(api.GET("/api/workflows/{key}", this.address));
    const doc = openDocument(workflow.draft);
    const history = keep === "mine" ? this.state.history : record(this.state.history, doc);
    this.set({ history, saved: { doc, workflow }, failure: undefined });
    await this.save();
  }

  stop = () => clearTimeout(this.timer);

  private get address() {
    return { params: { path: { key: this.state.saved.workflow.key } } };
  }

  private set(change: Partial<DraftState>) {
    this.state = { ...this.state, ...change };
    for (const listener of this.listeners) listener();
  }

  private travel(history: History<Doc>) {
    if (history === this.state.history) return;
    this.set({ history });
    this.saveIn(PAUSE_MS);
  }

  private saveIn(delay: number) {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(this.save, delay);
  }

  /** Or the next save would take the unanswered one for someone else's. */
  private async catchUp(doc: Doc) {
    const workflow = await dataOf(api.GET("/api/workflows/{key}", this.address));
    if (JSON.stringify(workflow.draft) === JSON.stringify(storedDocument(doc))) {
      this.set({ saved: { doc, workflow } });
      queryClient.setQueryData(workflowQuery(workflow.key), workflow);
    }
    this.unanswered = undefined;
  }

  private async send() {
    if (isConflict(this.state.failure)) return false;
    try {
      if (this.unanswered) await this.catchUp(this.unanswered);
      if (!this.isSaved) {
        const { doc } = this;
        const { key, revision } = this.state.saved.workflow;
        this.unanswered = doc;
        const params = { path: { key }, query: { revision } };
        const workflow = await dataOf(
          api.PUT("/api/workflows/{key}", { params, body: storedDocument(doc) }),
        );
        this.unanswered = undefined;
        this.set({ saved: { doc, workflow } });
        queryClient.setQueryData(workflowQuery(key), workflow);
      }
      if (this.state.failure) this.set({ failure: undefined });
      return true;
    } catch (error) {
      this.set({ failure: error as Error });
      const mayPass = error instanceof ApiError && (error.status === 0 || error.status >= 500);
      if (!mayPass) this.unanswered = undefined;
      if (mayPass && this.listeners.size) this.saveIn(RETRY_MS);
      return false;
    }
  }
}

export function useDraft(workflow: Workflow) {
  const [draft] = useState(() => new Draft(workflow));
  useSyncExternalStore(draft.subscribe, () => draft.state);
  useEffect(() => draft.receive(workflow), [draft, workflow]);
  useEffect(() => draft.stop, [draft]);
  useBlocker({
    enableBeforeUnload: () => !draft.isSaved,
    shouldBlockFn: async ({ current, next }) => {
      if ((await draft.save()) || next.pathname === current.pathname) return false;
      const question = { title: say("draft.leave"), message: say("draft.leaveHint"), danger: true };
      return !(await confirm({ ...question, confirmLabel: say("draft.leaveAnyway") }));
    },
  });
  return draft;
}
