// Requests and replies as they pass between the thread that listens and those that make the replies.

export const MAX_BODY_BYTES = 2_000_000;

export const PLAIN_HEADERS = { "x-content-type-options": "nosniff", "cache-control": "no-store" };

/** Set on a reply whose body is this file, which the listening thread then sends by itself, or the range of it asked for. */
export const FILE_HEADER = "x-sendfile";
/** Set on a reply that is made as it is read. */
export const STREAM_HEADER = "x-streamed";

export interface Relayed {
  url: string;
  method: string;
  headers: [string, string][];
  body: ArrayBuffer | undefined;
}

export interface Reply {
  status: number;
  headers: [string, string][];
  /** A stream's number is good for `pull` and `drop` in the thread that gave it. */
  body: { bytes: ArrayBuffer } | { file: string } | { stream: number };
}
