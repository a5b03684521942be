import { QueryClient } from "@tanstack/react-query";
import i18next from "i18next";
import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];
export type Fault = Schemas["Fault"];

/** A refusal, or status 0 when the server could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly detail: string,
    readonly errors: Fault[] = [],
  ) {
    super(detail);
  }
}

/** Sent with every request. The session fills them in. */
export const sessionHeaders: Record<string, string> = {};

/** `fetch` with the session's headers, for uploads and downloads. It throws `ApiError`. */
export async function request(input: Request | string, init?: RequestInit): Promise<Response> {
  const outgoing = new Request(input, init);
  for (const [name, value] of Object.entries(sessionHeaders)) outgoing.headers.set(name, value);
  const response = await fetch(outgoing).catch((error) => {
    throw outgoing.signal.aborted ? error : new ApiError(0, i18next.t("offline"));
  });
  if (response.ok) return response;
  if (response.status === 401 && !outgoing.url.includes("/api/session")) {
    void queryClient.invalidateQueries({ queryKey: ["session"] });
  }
  // A proxy in front of Rumbo answers with pages of its own.
  const problem = await response.json().catch(() => ({}));
  const detail = problem.detail ?? `${response.status} ${response.statusText}`;
  throw new ApiError(response.status, detail, problem.errors);
}

/** `api.PUT("/api/segments/{key}", { params: { path: { key } }, body })`; it throws `ApiError`. */
export const api = createFetchClient<paths>({ fetch: request });

/** `$api.useQuery("get", "/api/segments/{key}", { params: { path: { key } } })` */
export const $api = createQueryHooks(api);

/** The body of a call's answer. */
export async function dataOf<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** For a form that creates with PUT, which would overwrite what has the same key. */
export async function isFound(call: Promise<unknown>): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return false;
    throw error;
  }
}

/** Saves what a GET answers as a file. A plain link would not say which project it is for. */
export async function download(url: string, filename: string) {
  const href = URL.createObjectURL(await (await request(url)).blob());
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  URL.revokeObjectURL(href);
}

const mayPass = (error: Error) => error instanceof ApiError && [0, 502, 503].includes(error.status);

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: (failures, error) => failures < 2 && mayPass(error), networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});
