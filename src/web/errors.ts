// Turns any failure into a reply: JSON for programs and htmx, a page for a person.
import { TransformDecodeError } from "@sinclair/typebox/value";
import { NotFoundError, ParseError, ValidationError } from "elysia";
import { h } from "preact";
import { ErrorPage } from "../../views/error";
import { type ErrorCode, messageOf, TrialbookError, toTrialbookError } from "../system/errors";
import type { WebContext } from "./context";
import { json, page } from "./respond";

// Elysia knows this error by its class's name, and swallows any other. Minified, every number would pass its bounds.
Object.defineProperty(TransformDecodeError, "name", { value: "TransformDecodeError" });

const statuses: Record<ErrorCode, number> = {
  usage: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  invalid: 422,
  damaged: 422,
  io: 500,
  internal: 500,
};

function explain(thrown: unknown, path: string): TrialbookError {
  if (thrown instanceof NotFoundError)
    return new TrialbookError("not_found", `there is nothing at ${path}`, "Check the address.");
  if (thrown instanceof ParseError) {
    const cause = thrown.cause ? `: ${messageOf(thrown.cause)}` : "";
    return new TrialbookError(
      "usage",
      `the request's body cannot be parsed${cause}`,
      "Send JSON, as application/json.",
    );
  }
  if (!(thrown instanceof ValidationError)) return toTrialbookError(thrown);
  const field = thrown.valueError?.path.slice(1).replaceAll("/", ".") || `the ${thrown.type}`;
  const expected = thrown.valueError?.schema.description ?? thrown.valueError?.message ?? null;
  // A number in an address is checked once it is decoded, when its name is no longer known.
  const message = thrown.type === "property" ? `${thrown.value} is out of range` : `${field} is missing or not valid`;
  return new TrialbookError("usage", message, expected);
}

export function errorResponse(context: WebContext, request: Request, thrown: unknown): Response {
  const { pathname } = new URL(request.url);
  const { code, message, hint, cause } = explain(thrown, pathname);
  if (code === "internal") console.error("%s %s:", request.method, pathname, cause);
  const status = statuses[code];
  if (pathname.startsWith("/api/") || request.headers.has("hx-request"))
    return json({ error: { code, message, hint } }, status);
  return page(context, { title: `Error ${status}` }, h(ErrorPage, { status, message, hint }), status);
}
