// The index, as the threads that do not hold it use it.
import type { Home, RunRef } from "../../runs/home";
import { type Port, ThreadLine } from "../../system/threads/line";
import { currentTicket } from "../../system/threads/ticket";
import type { QueryAnswer, QueryArgs, QueryName } from "../queries";
import { type Patience, RunIndex } from "../run-index";
import type { IndexProgress } from "./keeper";
import type { IndexQueries } from "./thread";

/** After this long, looking through the home is likely to be faster. */
const LOCATE_MS = 100;
/** Room for an id and a folder's name. */
const LOCATED_BYTES = 2048;

export class RemoteIndex extends RunIndex {
  /** As of the last answer. */
  progress: IndexProgress | undefined;
  private readonly line: ThreadLine<IndexQueries>;

  constructor(home: Home, port: Port) {
    super(home);
    this.line = new ThreadLine(port);
  }

  async ask<Name extends QueryName>(
    name: Name,
    args: QueryArgs<Name>,
    patience: Patience = {},
  ): Promise<QueryAnswer<Name>> {
    const { answer, progress } = await this.line.call("ask", name, args, patience, currentTicket());
    this.progress = progress;
    return answer as QueryAnswer<Name>;
  }

  locate(prefix: string): RunRef | undefined {
    const shared = new SharedArrayBuffer(LOCATED_BYTES);
    const length = new Int32Array(shared, 0, 1);
    this.line.call("locate", prefix, shared).catch(console.error);
    if (Atomics.wait(length, 0, 0, LOCATE_MS) === "timed-out") return undefined;
    return JSON.parse(Buffer.from(shared, 4, length[0]).toString()) ?? undefined;
  }
}
