import { NotFoundError } from "elysia";
import { h } from "preact";
import { ErrorPage } from "../../views/error";
import { type ErrorCode, TrialbookError, toTrialbookError } from "../system/errors";
import type { WebContext } from "./context";
import { json, page } from "./respond";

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
  return toTrialbookError(thrown);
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
