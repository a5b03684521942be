/** What the project has, for pickers to offer. */

import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { $api, api, dataOf, request, type Schemas } from "@/kit";
import type { Json } from "../model/document";

export type Variable = Schemas["Variable"];
export interface Option {
  value: string;
  label: string;
}

const FRESH_MS = 15_000;

export const useVocabulary = () =>
  $api.useQuery("get", "/api/vocabulary", {}, { staleTime: FRESH_MS }).data;

/** The variables that exist at a point of a workflow. They are fetched again when `key` changes. */
export function useVariablesAt(point: () => Schemas["Point"], key: unknown, enabled = true) {
  const { data } = useQuery({
    queryKey: ["variables", key],
    queryFn: () => dataOf(api.POST("/api/drafts/variables", { body: point() })),
    placeholderData: (previous) => previous,
    staleTime: FRESH_MS,
    gcTime: 0,
    enabled,
  });
  return data?.items ?? NO_VARIABLES;
}

const NO_VARIABLES: Variable[] = [];

/** What the inputs inside may offer. With none, they offer what any run about a subscriber has. */
export const Variables = createContext<Variable[] | undefined>(undefined);

export function useVariables(): Variable[] {
  const given = use(Variables);
  const general = useVariablesAt(() => ({}), "subscriber", !given);
  return given ?? general;
}

interface Source {
  path: string;
  id?: string;
  offers?: (item: Json, channel?: string) => boolean;
}

const SOURCES: Record<string, Source> = {
  connector: { path: "connectors", offers: (one, channel) => !channel || one.channel === channel },
  member: { path: "members", id: "email", offers: (one) => one.active === true },
  "member-id": { path: "members", id: "id", offers: (one) => one.active === true },
  role: { path: "roles", id: "name" },
  segment: { path: "segments" },
  template: { path: "templates", offers: (one) => !one.is_layout },
  workflow: { path: "workflows" },
};

async function everyItem<Item>(path: string, cursor = ""): Promise<Item[]> {
  const page = await (await request(`/api/${path}?limit=1000${cursor}`)).json();
  return page.next
    ? [...page.items, ...(await everyItem<Item>(path, `&cursor=${page.next}`))]
    : page.items;
}

/** All the pages of a list that stays short. */
export const listQuery = <Item = Json>(path: string) => ({
  queryKey: ["whole list", path],
  queryFn: () => everyItem<Item>(path),
});

/** The things of one kind, by the name of its widget. */
export function useReferences(kind: string, channel?: string, enabled = true) {
  const { path, id = "key", offers } = SOURCES[kind];
  const { data = [], error } = useQuery({ ...listQuery(path), enabled });
  const options: Option[] = data
    .filter((item) => offers?.(item, channel) ?? true)
    .map((item) => ({ value: String(item[id]), label: String(item.name || item[id]) }));
  return { options, error };
}
