/** What a folder under `features/` adds to the console. Its `index.ts` exports one `Feature`. */
import type { LucideIcon } from "lucide-react";
import { type ComponentType, type LazyExoticComponent, lazy } from "react";

/** As in `() => import("./Screen")`: the module's default export is the component. */
type Load = () => Promise<{ default: ComponentType<never> }>;
type Loaded = LazyExoticComponent<ComponentType<Record<string, unknown>>>;

export interface Restricted {
  permission?: string;
  /** Shown in test projects only. */
  testOnly?: boolean;
  /** Shown only in the system project, which is the operator's. */
  systemOnly?: boolean;
}

export interface Screen extends Restricted {
  /** Such as `/workflows/$key`. Those under `/settings` get the settings' own navigation. */
  path: string;
  page: Load;
  /** `fill` takes all the room beside the navigation. `open` needs no sign-in and has no shell. */
  layout?: "fill" | "open";
}

export const NAV_GROUPS = ["main", "messaging", "audience", "operations", "data"] as const;

export interface NavItem extends Restricted {
  to: string;
  /** A translation key, with its namespace. */
  label: string;
  icon: LucideIcon;
  group: (typeof NAV_GROUPS)[number] | "settings";
  order?: number;
  /** A hook that gives the number to show beside the link. */
  useCount?: () => number | undefined;
}

export interface Contribution extends Restricted {
  slot: string;
  component: Load;
  order?: number;
  /** For slots that pick one contribution, or show each as a tab. */
  id?: string;
  /** A translation key, for slots that show tabs. */
  label?: string;
}

export interface Feature {
  routes?: Screen[];
  nav?: NavItem[];
  slots?: Contribution[];
  /** Controls for schema forms, by `x-widget`. Each takes `WidgetProps`. */
  widgets?: Record<string, Load>;
}

export const registry = {
  routes: [] as Screen[],
  nav: [] as NavItem[],
  slots: [] as (Contribution & { Component: Loaded })[],
  widgets: {} as Record<string, Loaded | undefined>,
};

const onDemand = (load: Load) => lazy(load as never) as Loaded;
const inOrder = <T extends { order?: number }>(items: T[]) =>
  items.toSorted((a, b) => (a.order ?? 50) - (b.order ?? 50));

export function register(modules: Record<string, Feature>) {
  const features = Object.values(modules);
  registry.routes = features.flatMap((one) => one.routes ?? []);
  registry.nav = inOrder(features.flatMap((one) => one.nav ?? []));
  registry.slots = inOrder(features.flatMap((one) => one.slots ?? [])).map((one) => ({
    ...one,
    Component: onDemand(one.component),
  }));
  for (const [name, load] of features.flatMap((one) => Object.entries(one.widgets ?? {}))) {
    registry.widgets[name] = onDemand(load);
  }
}
