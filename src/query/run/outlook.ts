// How far a live run has got, and how long it may yet take.
import { Follower } from "../../runs/events/follower";
import type { RunRef } from "../../runs/home";
import { isStopping } from "../../runs/upkeep/marks";
import { medianOf } from "../../stats/summary";
import { plural } from "../../text/format";
import type { CompareContext } from "../compare/comparison";
import { type Bar, readBar } from "./progress-bar";
import type { Run } from "./run";

export type LiveRun = RunRef & Pick<Run, "batch" | "started_at">;

export interface Progress {
  /** From 0 to 1. */
  done: number;
  secondsLeft?: number;
  /** Set if these are of one stage of the run, such as an epoch. */
  stage?: string;
  /** What tells it. */
  source: string;
}

export interface Outlook {
  stopping: boolean;
  progress?: Progress;
}

/** A bar is recorded at least twice a minute while it moves. */
const BAR_SILENCE_S = 90;

const drawings = new Follower<{ bar?: Bar; at: number }>({
  start: () => ({ at: 0 }),
  containing: '"std',
  add(state, { ts }, known) {
    const bar = known?.type === "stdout" || known?.type === "stderr" ? readBar(known.line) : undefined;
    if (bar) Object.assign(state, { bar, at: Date.parse(ts) });
  },
  bytesOf: () => 500,
});

/** A bar is of the whole run if it has been there for most of it, and is not numbered as an epoch's is. */
async function byBar(runDir: string, elapsed: number): Promise<Progress | undefined> {
  const { bar, at } = (await drawings.of(runDir)).state;
  const age = Math.max(0, Date.now() - at) / 1000;
  if (!bar || bar.done === 1 || age > BAR_SILENCE_S + (bar.left ?? 0)) return undefined;
  const isWhole = !/\d/.test(bar.label) && bar.spent !== undefined && bar.spent + age >= elapsed / 2;
  return {
    done: bar.done,
    secondsLeft: bar.left === undefined || bar.left <= age ? undefined : bar.left - age,
    stage: isWhole ? undefined : bar.label || "this stage",
    source: "its progress bar",
  };
}

function byEarlierRuns(durations: number[], elapsed: number): Progress | undefined {
  const usual = medianOf(durations);
  if (usual === null || elapsed >= usual) return undefined;
  return { done: elapsed / usual, secondsLeft: usual - elapsed, source: plural(durations.length, "earlier run") };
}

/** For runs that are running, by their ids. */
export async function outlooksOf(
  { index }: Pick<CompareContext, "index">,
  runs: LiveRun[],
): Promise<Map<string, Outlook>> {
  const { home } = index.reader;
  const durations =
    runs.length > 0
      ? await index.ask(
          "usualDurations",
          runs.map(({ condition, batch }) => ({ condition, batch })),
          { patienceMs: 50 },
        )
      : [];
  const outlooks = new Map<string, Outlook>();
  for (const [at, run] of runs.entries()) {
    const elapsed = (Date.now() - Date.parse(run.started_at ?? "")) / 1000;
    const bar = await byBar(home.runDir(run), elapsed);
    const progress = (bar?.stage === undefined && bar) || byEarlierRuns(durations[at] ?? [], elapsed) || bar;
    outlooks.set(run.id, { stopping: isStopping(home, run), progress });
  }
  return outlooks;
}
