// The server's one thread that opens the index. It indexes, and answers the other threads' queries.
import { Home } from "../../runs/home";
import type { Env } from "../../system/places";
import { readWithSlurm, withoutBlockingOnSlurm } from "../../system/slurm/queue";
import { type Port, ThreadLine } from "../../system/threads/line";
import { type Ticket, workFor } from "../../system/threads/ticket";
import type { QueryArgs, QueryName } from "../queries";
import type { Patience } from "../run-index";
import { LocalIndex } from "./local";

function queriesOf(index: LocalIndex) {
  return {
    async ask(name: QueryName, args: QueryArgs<QueryName>, patience: Patience, ticket: Ticket | undefined) {
      const accept = patience.patienceMs === undefined ? "recent" : "none";
      const answer = await readWithSlurm(() => workFor(ticket, () => index.ask(name, args, patience)), accept);
      return { answer, progress: index.progress };
    },
    /** For a thread that waits where it stands. The first number of `into` becomes the length of the text after it. */
    locate(prefix: string, into: SharedArrayBuffer): void {
      const [length, text] = [new Int32Array(into, 0, 1), Buffer.from(into, 4)];
      Atomics.store(length, 0, text.write(JSON.stringify(index.locate(prefix) ?? null)));
      Atomics.notify(length, 0);
    },
  };
}

export type IndexQueries = ReturnType<typeof queriesOf>;

function duties() {
  let index: LocalIndex;
  return {
    open(root: string, env: Env): void {
      index = new LocalIndex(new Home(root), env);
      withoutBlockingOnSlurm(() => index.watch());
    },
    connect: (port: MessagePort): void => void new ThreadLine(port, queriesOf(index)),
  };
}

export type IndexThread = ReturnType<typeof duties>;

export function start(parent: Port): void {
  new ThreadLine(parent, duties());
}
