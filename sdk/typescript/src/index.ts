/** Needs only `fetch`, so it runs on servers, in browsers and in React Native. */
import createClient, { type Client } from "openapi-fetch";
import type { components, paths } from "./generated.js";

export type Schemas = components["schemas"];

export interface Options {
  url: string;
  /** In an app or a web page, only ever the public key. */
  key: string;
  /** Gives the signed-in person's current token, which your server makes. */
  subscriberToken?: () => string | undefined | Promise<string | undefined>;
  retries?: number;
}

/** A refusal. `errors` names each field at fault. */
export class RumboError extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly errors: { path: string; message: string }[] = [],
  ) {
    super(detail);
    this.name = "RumboError";
  }
}

const WORTH_RETRYING = [429, 502, 503, 504];

// React Native has no `crypto`, and the key only has to be unique.
const uniqueKey = () =>
  [Date.now(), Math.random(), Math.random()].map((part) => part.toString(36)).join("-");

async function send(request: Request, options: Options): Promise<Response> {
  // Every try has the same key, so a POST takes effect once.
  if (!request.headers.has("Idempotency-Key")) request.headers.set("Idempotency-Key", uniqueKey());
  const token = await options.subscriberToken?.();
  if (token) request.headers.set("X-Subscriber-Token", token);
  for (let tries = 0; ; tries++) {
    const isLast = tries === (options.retries ?? 4);
    const answer = await fetch(request.clone()).catch((error) => {
      if (isLast || request.signal?.aborted) throw error;
    });
    if (answer?.ok) return answer;
    if (answer && (isLast || !WORTH_RETRYING.includes(answer.status))) {
      const problem = await answer.json().catch(() => ({}));
      const detail = problem.detail ?? `The server answered ${answer.status}.`;
      throw new RumboError(answer.status, detail, problem.errors);
    }
    const asked = Math.min(Number(answer?.headers.get("Retry-After")), 60) * 1000;
    const wait = asked || (100 + Math.random() * 150) * 2 ** tries;
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

/** `GET`, `PUT`, `POST` and `DELETE`, typed by path. A refusal throws `RumboError`. */
export function createRumbo(options: Options): Client<paths> {
  return createClient<paths>({
    baseUrl: options.url,
    headers: { Authorization: `Bearer ${options.key}` },
    fetch: (request) => send(request, options),
  });
}

/** Uploads a CSV, TSV or xlsx file of subscribers, which is imported in the background. */
export async function uploadImport(
  rumbo: Client<paths>,
  file: File,
  options: Schemas["ImportOptions"] & { preview?: boolean; encoding?: string; sheet?: string } = {},
): Promise<Schemas["Import"]> {
  const form = new FormData();
  for (const [name, value] of Object.entries(options)) {
    if (value == null) continue;
    const isJson = typeof value === "object" && !Array.isArray(value);
    form.append(name, isJson ? JSON.stringify(value) : String(value));
  }
  form.append("file", file);
  const { data } = await rumbo.POST("/api/imports", { body: form as never });
  return data as Schemas["Import"];
}

/** The items of every page of a list, fetched as they are needed. */
export async function* paginate<Item>(
  load: (cursor?: string) => Promise<{ data?: { items: Item[]; next: string | null } }>,
): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const { data } = await load(cursor);
    yield* data?.items ?? [];
    cursor = data?.next ?? undefined;
  } while (cursor);
}
