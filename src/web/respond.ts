// Replies: JSON, whole pages, fragments for htmx, and files that a workload wrote.
import { basename } from "node:path";
import { type ComponentChild, h } from "preact";
import { render } from "preact-render-to-string";
import { Layout, type PageFrame } from "../../views/layout";
import type { Download } from "../app/reply";
import { stringifyJson } from "../system/formats/json";
import type { WebContext } from "./context";

const PAGE_POLICY = [
  "default-src 'self'",
  "img-src 'self' data:",
  "style-src 'self' 'unsafe-inline'",
  "object-src 'none'",
  "base-uri 'self'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

const COMMON = { "x-content-type-options": "nosniff", "cache-control": "no-store" };

const JSON_HEADERS = { ...COMMON, "content-type": "application/json" };

export function json(value: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(stringifyJson(value), { status, headers: { ...JSON_HEADERS, ...headers } });
}

/** Sent as it is made. */
export function streamed({ mediaType, text, name }: Download): Response {
  const headers = {
    ...COMMON,
    "content-type": mediaType,
    ...(name && { "content-disposition": `attachment; filename="${name}"` }),
  };
  // Bun takes an async iterable as a body; the DOM's types do not know that.
  return new Response(text as BodyInit, { headers });
}

/** With an ETag, and no body for a client that has it already. */
export function taggedJson(request: Request, value: unknown): Response {
  const text = stringifyJson(value);
  const etag = `"${Bun.hash(text).toString(36)}"`;
  const headers = { ...JSON_HEADERS, etag, "cache-control": "no-cache" };
  const unchanged = request.headers.get("if-none-match")?.includes(etag);
  return unchanged ? new Response(null, { status: 304, headers }) : new Response(text, { headers });
}

function html(text: string, status: number): Response {
  const headers = {
    ...COMMON,
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": PAGE_POLICY,
    "referrer-policy": "same-origin",
  };
  return new Response(text, { status, headers });
}

export function fragment(content: ComponentChild, status = 200): Response {
  return html(render(h(() => content, null)), status);
}

export function page(context: WebContext, frame: PageFrame, content: ComponentChild, status = 200): Response {
  const props = { ...frame, base: context.base, project: context.project?.name };
  return html(`<!doctype html>${render(h(Layout, props, content))}`, status);
}

/** Tells htmx that nothing has changed. */
export function noContent(headers: Record<string, string> = {}): Response {
  return new Response(null, { status: 204, headers });
}

/** Sandboxed: whatever the file holds, it runs no script and has no origin from which to reach the API. */
export function untrustedFile(path: string, mediaType?: string | null): Response {
  const file = Bun.file(path);
  const name = encodeURIComponent(basename(path)).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const type = mediaType && /^[\w.+-]+\/[\w.+-]+$/.test(mediaType) ? mediaType : file.type;
  return new Response(file, {
    headers: {
      ...COMMON,
      "content-type": /^text\/[^;]*$/.test(type) ? `${type}; charset=utf-8` : type,
      "content-disposition": `inline; filename*=UTF-8''${name}`,
      "content-security-policy": "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'",
      "cross-origin-resource-policy": "same-origin",
    },
  });
}
