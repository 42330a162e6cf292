// Pieces of request schemas. A description is also the hint that a wrong value gets.
import { unescape as percentDecode } from "node:querystring";
import type { TObject } from "@sinclair/typebox";
import { type DocumentDecoration, type TSchema, t } from "elysia";
import { suggest, TrialbookError } from "../system/errors";
import { isObject, parseJson } from "../system/formats/json";

export function wholeNumber(purpose: string, minimum: number, maximum = Number.MAX_SAFE_INTEGER) {
  const range = maximum === Number.MAX_SAFE_INTEGER ? `from ${minimum}` : `from ${minimum} to ${maximum}`;
  return t.Integer({ minimum, maximum, description: `${purpose}: a whole number ${range}.` });
}

export function anyObject(description: string) {
  return t.Object({}, { additionalProperties: true, description });
}

/** A route's `detail`, for the OpenAPI description. The reply's schema describes it and costs no check. */
export function described(summary: string, reply?: TSchema, status = 200): DocumentDecoration {
  const content = reply && { "application/json": { schema: reply } };
  return { summary, responses: { [status]: { description: summary, content } } };
}

/** A route's options for a JSON body that keeps every digit, and in which a misspelt key is an error. */
export function exactBody<T extends TObject>(body: T) {
  const known = Object.keys(body.properties);
  return {
    body,
    // The first parser answers. The second is what the OpenAPI description reads.
    parse: [async ({ request }: { request: Request }) => parseJson(await request.text()), "json" as const],
    transform: ({ body: sent }: { body: unknown }): void => {
      const unknown = Object.keys(isObject(sent) ? sent : {}).find((key) => !known.includes(key));
      if (unknown === undefined) return;
      throw new TrialbookError("usage", `the body has an unknown key, "${unknown}"`, suggest(unknown, known));
    },
  };
}

/** What a route's trailing wildcard matched, which Elysia leaves encoded. */
export function restOfPath(params: { "*": string }): string {
  return percentDecode(params["*"]);
}
