// A JSON route: an operation at an address. Its checks and its description come from the operation's schemas.
import { unescape as percentDecode } from "node:querystring";
import { refuseUnknown } from "../../app/input";
import type { Operation } from "../../app/operation";
import { perform } from "../../app/operation";
import { Download, StoredFile } from "../../app/reply";
import type { WebContext } from "../context";
import { formFields, jsonBody, typedFields, withNumbersRead } from "../request";
import { json, streamed, taggedJson, untrustedFile } from "../respond";

type Load = () => Promise<Operation>;
type Fields = Record<string, unknown>;

export interface ApiRoute {
  method: "get" | "post" | "delete";
  /** A `:name` is the input's field of that name, and a trailing `*` its `path`. */
  path: string;
  /** Loaded on first use, to keep the server's start short. */
  operation: Load;
  /** A request that has any of `keys` is for this operation instead. */
  or?: { keys: string[]; operation: Load };
  /**
   * Where the rest of the input is; by default, in the query. A `lenient` body may be a form, and have unknown keys.
   * With `form`, it is in the query or in a page's form.
   */
  body?: "exact" | "lenient" | "form";
  /** The fields that the route itself fills in, which a request therefore cannot. */
  supplies?: Record<string, (asked: Asked) => unknown>;
  defaults?: Fields;
  /** Set for a read that is only for the holder of the token. */
  needsToken?: true;
  /** The reply of a server that has no project. */
  withoutProject?: unknown;
  status?: number;
  /** With an ETag. */
  tagged?: true;
  headers?: Record<string, string>;
}

export interface Asked {
  context: WebContext;
  request: Request;
  params: Record<string, string>;
}

/** The names in the route's path. */
export function pathNames({ path }: ApiRoute): string[] {
  return [...path.matchAll(/:(\w+)|\*/g)].map(([, name]) => name ?? "path");
}

/** The fields of the input that a request gives in its query or body. */
export function openFields(route: ApiRoute, { input }: Operation): string[] {
  const taken = [...pathNames(route), ...Object.keys(route.supplies ?? {})];
  return Object.keys(input.shape).filter((name) => !taken.includes(name));
}

export const takesJson = ({ body }: ApiRoute): boolean => body === "exact" || body === "lenient";

function responseOf(route: ApiRoute, request: Request, reply: unknown): Response {
  if (reply instanceof StoredFile) return untrustedFile(reply.path, reply.mediaType);
  if (reply instanceof Download) return streamed(reply);
  return route.tagged ? taggedJson(request, reply) : json(reply, route.status, route.headers);
}

export async function answer(route: ApiRoute, asked: Asked): Promise<Response> {
  const { context, request } = asked;
  if (route.needsToken) context.access.requireToken(request);
  if (route.withoutProject && !context.project) return json(route.withoutProject);
  const query = new URL(request.url).searchParams;
  const isForm = route.body && route.body !== "exact" && /form/.test(request.headers.get("content-type") ?? "");
  const body = takesJson(route) && !isForm ? await jsonBody(request) : undefined;
  const isOther = route.or?.keys.some((key) => (body ? key in body : query.get(key)));
  const chosen = await (route.or && isOther ? route.or : route).operation();
  if (body && route.body === "exact") refuseUnknown("the body", body, openFields(route, chosen));
  const { "*": rest, ...params } = asked.params;
  // Elysia leaves what a wildcard matched encoded.
  const inPath = new URLSearchParams({ ...params, ...(rest !== undefined && { path: percentDecode(rest) }) });
  const given = {
    ...route.defaults,
    ...(body ? withNumbersRead(chosen.input, body) : typedFields(chosen.input, query)),
    ...(isForm && (await formFields(chosen.input, request))),
    ...typedFields(chosen.input, inPath, true),
    ...Object.fromEntries(Object.entries(route.supplies ?? {}).map(([name, supply]) => [name, supply(asked)])),
  };
  return responseOf(route, request, await perform(chosen, context, given));
}
