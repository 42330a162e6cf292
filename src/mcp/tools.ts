// Every tool: an operation under its command's name.
import { describeExperiment, listExperiments, newExperiment, validateExperiments } from "../app/catalog/operations";
import { compareConditions } from "../app/compare/compare";
import { diffTwoRuns } from "../app/compare/diff";
import type { Operation } from "../app/operation";
import { listBatches, stopWork } from "../app/running/batch";
import { resumeBatch, startRuns } from "../app/running/run";
import { waitForEnd } from "../app/running/wait";
import { importRuns } from "../app/runs/import";
import { listRuns } from "../app/runs/list";
import { changeNotes } from "../app/runs/notes";
import { readEvents, readRunInstances, readRunSeries } from "../app/runs/read";
import { exportHistory } from "../app/runs/rows";
import { showWork } from "../app/runs/show";
import { applySearch, diffSearch } from "../app/searches/changes";
import { stopOneSearch } from "../app/searches/control";
import { listAllProblems } from "../app/searches/problems";
import { listAllSearches, showCandidate, showOneSearch } from "../app/searches/read";
import { resumeSearch, startSearch } from "../app/searches/start";
import { showGate } from "../app/steering/show-gate";
import { startGate } from "../app/steering/start-gate";
import { startRace } from "../app/steering/start-race";
import { startTuning } from "../app/tuning/start";
import { fewerEvents, type ReplyCut } from "./bounded";

export interface AgentTool {
  operation: Operation;
  /** It changes something, so `--read-only` leaves it out. */
  writes?: true;
  /** Added to the operation's summary. */
  advice?: string;
  /** Fields that the tool fills in, which a client therefore cannot. */
  supplies?: Record<string, unknown>;
  defaults?: Record<string, unknown>;
  /** How the reply to this input is cut, if it is too long. */
  narrowing?: (given: Record<string, unknown>) => ReplyCut;
}

const THEN_WAIT = "It returns at once. Give its id to the tool wait";
const launches = { writes: true, advice: THEN_WAIT } as const;
/** A client writes JSON, so it has no use for the spellings of the command line. */
const untyped = { typed_params: undefined, typed_grid: undefined };
/** An agent that saw holdout scores could climb on them. */
const blind = { holdout: false };

export const tools: Record<string, AgentTool> = {
  list: { operation: listExperiments },
  describe: { operation: describeExperiment },
  validate: { operation: validateExperiments },
  new: { operation: newExperiment, writes: true, advice: "Then edit README.md, run.sh and workload.yaml in its dir" },
  run: { operation: startRuns, ...launches, supplies: untyped },
  race: {
    operation: startRace,
    writes: true,
    advice: `${THEN_WAIT}, and then to compare as its batch`,
    supplies: untyped,
  },
  gate: {
    operation: startGate,
    writes: true,
    advice: `${THEN_WAIT}, and then to gate_show`,
    supplies: { typed_params: undefined },
  },
  gate_show: { operation: showGate },
  import: { operation: importRuns, writes: true },
  tune: {
    operation: startTuning,
    writes: true,
    advice: `${THEN_WAIT}, and then to show, which has the result under tuning`,
    supplies: { typed_params: undefined },
  },
  resume: { operation: resumeBatch, ...launches },
  stop: { operation: stopWork, writes: true },
  // Clients commonly give up on a call after a minute.
  wait: { operation: waitForEnd, defaults: { timeout: 50 }, advice: "If timed_out is true, call it again" },
  batches: { operation: listBatches },
  runs: { operation: listRuns, defaults: { limit: 20 } },
  show: { operation: showWork },
  logs: {
    operation: readEvents,
    defaults: { limit: 50 },
    advice: "To see why a run failed, give tail",
    narrowing: fewerEvents,
  },
  history: { operation: exportHistory, defaults: { format: "csv" }, advice: "For one long curve, use series" },
  series: { operation: readRunSeries, defaults: { points: 100 } },
  instances: { operation: readRunInstances, defaults: { limit: 50 } },
  note: { operation: changeNotes, writes: true },
  compare: { operation: compareConditions, advice: "Report only what its outcome supports, and pass on its notes" },
  diff: { operation: diffTwoRuns },
  problem_list: { operation: listAllProblems },
  search_start: { operation: startSearch, ...launches },
  search_resume: { operation: resumeSearch, ...launches },
  search_stop: { operation: stopOneSearch, writes: true, supplies: { source: "mcp" } },
  search_list: { operation: listAllSearches, supplies: blind },
  search_show: { operation: showOneSearch, supplies: blind },
  search_diff: { operation: diffSearch },
  search_apply: { operation: applySearch, writes: true },
  search_candidate: { operation: showCandidate, supplies: blind },
};
