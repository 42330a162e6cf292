// Waiting for a run, a batch or a search to end.

import { z } from "zod";
import { readBatch } from "../../runs/batch/record";
import { batchStatus } from "../../runs/batch/status";
import { type BatchOutcome, outcomeOf } from "../../runs/batch/summary";
import { currentState, type FoundRun, findRunOrBatch } from "../../runs/find";
import type { Home } from "../../runs/home";
import { type RunRecord, readRunRecord } from "../../runs/run/record";
import { isLive, type RunState } from "../../runs/run/state";
import type { SearchState } from "../../search/records/state";
import { TrialbookError } from "../../system/errors";
import { readWithSlurm } from "../../system/slurm/queue";
import { stopIfAbandoned } from "../../system/threads/ticket";
import { timeSpan } from "../input";
import type { Caller } from "../operation";
import { operation } from "../operation";
import { boolean, scalar, sentAs, string, stringOrNull } from "../reply";
import { batchRuns, batchSummaryShape, runState } from "./batch";

interface RunOutcome {
  kind: "run";
  ok: boolean;
  id: string;
  state: RunState;
  summary: RunRecord["summary"] | null;
  reason: string | null;
}

interface SearchOutcome {
  kind: "search";
  ok: boolean;
  id: string;
  state: SearchState;
}

type Outcome = RunOutcome | BatchOutcome | SearchOutcome;
export type Waited = Outcome & { timed_out: boolean };
type Look = () => Outcome | Promise<Outcome>;

const SHORTEST_REST_MS = 50;
const LONGEST_REST_MS = 2000;
/** A rest is this many times as long as a look, so that waiting on a large batch costs little. */
const REST_RATIO = 20;

function runOutcome(home: Home, run: FoundRun): RunOutcome {
  const state = currentState(home, run);
  const record = isLive(state) || state === "cancelled" ? undefined : readRunRecord(home.runDir(run));
  const { summary = null, reason = null } = record ?? {};
  return { kind: "run", ok: state === "completed", id: run.id, state, summary, reason };
}

async function lookAtSearch(caller: Caller, given: string): Promise<Look> {
  const [{ withSearches }, { findSearch }, { refOf }, { stateOf }] = await Promise.all([
    import("../searches/read"),
    import("../../search/reading/find"),
    import("../../search/records/records"),
    import("../../search/records/state"),
  ]);
  const search = await withSearches(caller, ({ store }) => findSearch(store, given));
  return async () => {
    const state = stateOf(await withSearches(caller, ({ store }) => store.readStatus(search)));
    return { kind: "search", ok: state === "done", id: refOf(search), state };
  };
}

/** The id of a run or a batch has only letters and digits. A search's has a date and hyphens. */
async function lookAt(caller: Caller, id: string): Promise<Look> {
  if (/[^a-z\d]/i.test(id)) return lookAtSearch(caller, id);
  const { home } = caller;
  const found = findRunOrBatch(home, id);
  if ("run" in found) return () => runOutcome(home, found.run);
  // Read anew, as its plan may grow.
  return () => {
    const batch = readBatch(home, found.batch.id);
    if (batch) return outcomeOf(batchStatus(home, batch));
    throw new TrialbookError("not_found", `batch ${found.batch.id} was removed`, 'See "trialbook batches".');
  };
}

const common = { ok: boolean.describe("Whether all of it completed."), timed_out: boolean, id: string };

export const waitForEnd = operation({
  summary: "Wait until a run, a batch or a search has ended. A timeout leaves it running",
  input: z.object({
    id: z.string().describe("a run, a batch, a search, or latest; the start of an id is enough"),
    timeout: timeSpan("give up after this long", "zero"),
  }),
  reply: sentAs<Waited>(() =>
    z.object({
      ...z.object(batchSummaryShape()).partial().shape,
      ...common,
      kind: z.enum(["run", "batch", "search"]),
      state: runState,
      runs: batchRuns.optional(),
      summary: z.record(string, scalar).nullish(),
      reason: stringOrNull.optional(),
    }),
  ),
  async run(caller, { id, timeout = Number.POSITIVE_INFINITY }): Promise<Waited> {
    const deadline = performance.now() + timeout * 1000;
    const look = await lookAt(caller, id);
    for (;;) {
      stopIfAbandoned();
      const started = performance.now();
      const outcome = await readWithSlurm(look);
      const now = performance.now();
      if (!isLive(outcome.state) || now >= deadline) return { ...outcome, timed_out: isLive(outcome.state) };
      const rest = Math.min(Math.max(SHORTEST_REST_MS, (now - started) * REST_RATIO), LONGEST_REST_MS);
      await Bun.sleep(Math.min(rest, deadline - now));
    }
  },
});
