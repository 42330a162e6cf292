// Pieces of request schemas. A description is also the hint that a wrong value gets.
import { type DocumentDecoration, type TSchema, t } from "elysia";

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
