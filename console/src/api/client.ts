import { signal } from "@preact/signals";
import createClient from "openapi-fetch";
import { common } from "../core/text";
import type { paths } from "./generated/openapi";
import type { Page, Schemas } from "./types";

const DEADLINE_MS = 30_000;

/** Who is signed in: null if nobody, and undefined until the node has said. */
export const caller = signal<Schemas["Caller"] | null | undefined>(undefined);
export const unreachable = signal(false);

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if the node did not answer. */
    readonly status = 0,
    readonly errors: Schemas["FieldProblem"][] = [],
  ) {
    super(message);
  }
}

export function asApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError(error instanceof Error ? error.message : String(error), 500);
}

async function send(request: Request): Promise<Response> {
  const token = caller.peek()?.csrf_token;
  if (token) request.headers.set("X-CSRF-Token", token);
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const response = await fetch(request, { signal }).catch(() => undefined);
  // A proxy answers for a node that is down, but not in the API's form.
  const refused = response?.headers.get("Content-Type")?.includes("problem+json");
  unreachable.value = !response?.ok && !refused;
  if (response?.ok) return response;
  if (!response || !refused) throw new ApiError(common.noAnswer);
  const problem = (await response.json()) as Schemas["Problem"];
  if (problem.status === 401) caller.value = null;
  throw new ApiError(problem.detail, problem.status, problem.errors);
}

/** Relative to the page, so that a proxy may add a path prefix. */
export const nodeUrl = new URL(".", location.href).href.replace(/\/$/, "");

/** Every call throws an ApiError unless it succeeds. */
export const api = createClient<paths>({ baseUrl: `${nodeUrl}/api/v1`, fetch: send });

// A browser resolves "." and ".." in a path, so the node would never hear of such a name.
api.use({
  onRequest({ params }) {
    if (Object.values(params.path ?? {}).some((part) => part === "." || part === ".."))
      throw new ApiError(common.dotName, 400, [{ path: "name", message: common.dotName }]);
  },
});

export async function reply<Data>(call: Promise<{ data?: Data }>): Promise<Data> {
  return (await call).data as Data;
}

export async function everyPage<Item>(
  list: (query: { limit: number; cursor?: string }) => Promise<{ data?: Page<Item> }>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await reply(list({ limit: 1000, cursor }));
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** Makes a PUT fail if the definition has changed since it was read or, if new, already exists. */
export function unlessChanged(
  stored: { version: number | string } | undefined,
): Record<string, string> {
  return stored ? { "If-Match": `"${stored.version}"` } : { "If-None-Match": "*" };
}
