// Replies: JSON, whole pages, fragments for htmx, and files that a workload wrote.
import { basename } from "node:path";
import { type ComponentChild, h } from "preact";
import { render } from "preact-render-to-string";
import { Layout, type PageFrame } from "../../views/layout";
import type { Download } from "../app/reply";
import { stringifyJson } from "../system/formats/json";
import type { WebContext } from "./context";
import { FILE_HEADER, PLAIN_HEADERS, STREAM_HEADER } from "./threads/relay";

const PAGE_POLICY = [
  "default-src 'self'",
  "img-src 'self' data:",
  "style-src 'self' 'unsafe-inline'",
  "object-src 'none'",
  "base-uri 'self'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

const JSON_HEADERS = { ...PLAIN_HEADERS, "content-type": "application/json" };

export function json(value: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(stringifyJson(value), { status, headers: { ...JSON_HEADERS, ...headers } });
}

/** A piece is made only when the last has been taken. The DOM's types lack `from`. */
function streamOf(text: AsyncIterable<string>): ReadableStream<string> {
  return (ReadableStream as unknown as { from(pieces: unknown): ReadableStream<string> }).from(text);
}

/** Sent as it is made. */
export function streamed({ mediaType, text, name }: Download): Response {
  const headers = {
    ...PLAIN_HEADERS,
    "content-type": mediaType,
    ...(name && { "content-disposition": `attachment; filename="${name}"` }),
  };
  if (typeof text === "string") return new Response(text, { headers });
  return new Response(streamOf(text), { headers: { ...headers, [STREAM_HEADER]: "true" } });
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
    ...PLAIN_HEADERS,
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

export function plainText(text: string): Response {
  return new Response(text, { headers: { ...PLAIN_HEADERS, "content-type": "text/plain; charset=utf-8" } });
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
  return new Response(null, {
    headers: {
      ...PLAIN_HEADERS,
      [FILE_HEADER]: encodeURIComponent(path),
      "content-type": /^text\/[^;]*$/.test(type) ? `${type}; charset=utf-8` : type,
      "content-disposition": `inline; filename*=UTF-8''${name}`,
      "content-security-policy": "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'",
      "cross-origin-resource-policy": "same-origin",
    },
  });
}
