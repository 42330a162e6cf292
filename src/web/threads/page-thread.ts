// A thread that makes replies. It holds the whole app, so no route can stall the thread that listens.
import type { AnyElysia } from "elysia";
import { type Catalog, LiveCatalog } from "../../catalog/experiments/catalog";
import type { Project } from "../../catalog/project/project";
import { RemoteIndex } from "../../query/index/remote";
import { Home } from "../../runs/home";
import { TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { readWithSlurm, withoutBlockingOnSlurm } from "../../system/slurm/queue";
import { type Port, ThreadLine } from "../../system/threads/line";
import { stopIfAbandoned, type Ticket, take, workFor } from "../../system/threads/ticket";
import { Access, type AccessOptions } from "../access";
import { createApp } from "../app";
import { FILE_HEADER, type Relayed, type Reply, STREAM_HEADER } from "./relay";

/** What a server serves, as plain data. */
export interface Site {
  root: string;
  project: Project | undefined;
  env: Env;
  access: AccessOptions;
}

/** What the listening thread does for the others. */
export type Listener = { startDemo(): Promise<string> };

function refuseWithoutProject(): never {
  const hint = "Start the server in a project's folder, or name one with --project.";
  throw new TrialbookError("conflict", "this server has no project, so it has no experiments to launch", hint);
}

const noCatalog = async (): Promise<Catalog> => ({ experiments: [], errors: [] });

function appOf({ root, project, env, access }: Site, index: Port, listener: ThreadLine<Listener>): Promise<AnyElysia> {
  const home = new Home(root);
  return createApp({
    home,
    project,
    env,
    base: access.base,
    access: new Access(access),
    index: new RemoteIndex(home, index),
    cwd: project?.root ?? process.cwd(),
    requireProject: () => project ?? refuseWithoutProject(),
    catalog: project ? new LiveCatalog(project) : { read: noCatalog, glance: noCatalog },
    startDemo: () => listener.call("startDemo"),
  });
}

function duties(listener: () => ThreadLine<Listener>) {
  let app: Promise<AnyElysia>;
  const streams = new Map<number, ReadableStreamDefaultReader<string>>();
  let streamed = 0;

  async function bodyOf(response: Response): Promise<Reply["body"]> {
    const file = response.headers.get(FILE_HEADER);
    if (file) return { file: decodeURIComponent(file) };
    if (!response.headers.has(STREAM_HEADER)) return { bytes: await response.arrayBuffer() };
    streams.set(++streamed, (response.body as ReadableStream).getReader());
    return { stream: streamed };
  }

  return {
    async open(site: Site, index: MessagePort): Promise<void> {
      app = appOf(site, index, listener());
      await app;
    },
    /** Undefined if another thread has taken the request. */
    async respond({ url, ...asked }: Relayed, ticket: Ticket): Promise<Reply | undefined> {
      const ready = await app;
      if (!take(ticket)) return undefined;
      stopIfAbandoned(ticket);
      const respond = async (): Promise<Response> => ready.fetch(new Request(url, asked));
      // Only a read can be made twice. A write that depends on Slurm's queue waits for it first.
      const response = await workFor(ticket, () =>
        asked.method === "GET" ? readWithSlurm(respond, "recent") : withoutBlockingOnSlurm(respond),
      );
      const headers = [...response.headers].filter(([name]) => name !== FILE_HEADER && name !== STREAM_HEADER);
      return { status: response.status, headers, body: await bodyOf(response) };
    },
    /** The stream's next piece, or undefined at its end. */
    pull: async (stream: number): Promise<string | undefined> => (await streams.get(stream)?.read())?.value,
    async drop(stream: number): Promise<void> {
      const reader = streams.get(stream);
      streams.delete(stream);
      // One that has failed has said so to `pull`.
      await reader?.cancel().catch(() => {});
    },
  };
}

export type PageThread = ReturnType<typeof duties>;

export function start(parent: Port): void {
  const line: ThreadLine<Listener> = new ThreadLine(
    parent,
    duties(() => line),
  );
}
