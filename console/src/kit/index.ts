/** The parts that every screen shares. Whatever is heavy loads when it is first shown. */
import { lazy } from "react";
import { suspended } from "./states";

export type { Fault, Schemas } from "@/api/client";
export { $api, ApiError, api, dataOf, download, isFound, queryClient, request } from "@/api/client";
export { useSession } from "@/app/session";
export { humanize, serverText } from "@/i18n";
export type { JsonSchema, WidgetProps } from "@/schema/types";
export { BarChart } from "./BarChart";
export { ChannelLabel, StatusBadge } from "./badges";
export { CopyField } from "./CopyField";
export { confirm } from "./confirm";
export { type Column, DataTable, PagedTable } from "./DataTable";
export { DateTimeInput, formatDate, formatNumber, Time, useNow } from "./dates";
export { Form, faultAt, notify, useAction, useApiForm } from "./forms";
export { HtmlFrame } from "./HtmlFrame";
export { KeyValueEditor } from "./KeyValueEditor";
export { Details, PageHeader, SearchInput, Section, Stat, Toolbar } from "./layout";
export { ButtonLink, TextLink, useGo, usePathParams, useQueryParams } from "./links";
export { Slot, useSlot } from "./Slot";
export { SubscriberLink, SubscriberPicker } from "./SubscriberPicker";
export { EmptyState, ErrorState, Loaded, Loading } from "./states";

export const SchemaForm = suspended(lazy(() => import("@/schema/SchemaForm")));
export const CodeEditor = suspended(lazy(() => import("./CodeEditor")));
