// Gives each MLflow run that measured something a run of its own, once the workload has ended and its params are all known.
import { join } from "node:path";
import { ulid } from "ulid";
import { type Filing, namesApart, splitSeed, storable, withName } from "../../../loggers/import/identity";
import { conditionId, storeCondition } from "../../../runs/conditions";
import { placeArtifact } from "../../../runs/run/artifacts";
import { type RunEnding, RunWriter } from "../../../runs/run/writer";
import type { JsonObject } from "../../../system/formats/json";
import { fromPythonText } from "../../../system/formats/python";
import { hashJson } from "../../../system/hash";
import type { CapturedRun, RunConclusion } from "../capture";
import type { RunSection, SectionEntry } from "./sections";
import type { TrackedRun } from "./tracked-run";
import type { Tracker } from "./tracker";

interface Part extends Filing {
  section: RunSection;
  runs: TrackedRun[];
}

/** A nested run has its parents' params too. */
function loggedParams(tracker: Tracker, run: TrackedRun): JsonObject {
  const line = new Set([run]);
  for (const { parentId } of line) line.add(tracker.runs.get(parentId ?? "") ?? run);
  const logged = [...line].reverse().flatMap(({ params }) => [...params]);
  return Object.fromEntries(logged.map(([key, value]) => [key, fromPythonText(value)]));
}

function partsOf(tracker: Tracker): Part[] {
  const { facts, secrets } = tracker.host;
  const bySection = Map.groupBy(tracker.runs.values(), ({ section }) => section);
  const parts = [...bySection].flatMap(([section, runs]): Part[] => {
    if (!section?.hasMetrics) return [];
    const { params, seed } = splitSeed(loggedParams(tracker, runs[0] as TrackedRun), "seed");
    const own = { params: secrets.maskJson({ ...facts.params, ...storable(params) }), seed: seed ?? facts.seed };
    const name = section.first.info.run_name;
    // It would stand in for a run of the script itself.
    const isBare = Object.keys(params).every((key) => Object.hasOwn(facts.params ?? {}, key));
    return [{ section, runs, ...own, isBare, name: name && secrets.mask(name).toWellFormed(), family: facts.run }];
  });
  // Runs that each have another seed are repetitions, whatever they are called.
  for (const alike of Map.groupBy(parts, ({ params }) => hashJson(params)).values()) {
    const distinct = (key: "seed" | "name"): number => new Set(alike.map((part) => part[key])).size;
    if (distinct("seed") === alike.length && distinct("name") > 1) for (const part of alike) part.name = undefined;
  }
  const names = namesApart(parts, false);
  return parts.map((part) => ({ ...part, params: withName(part.params, names.get(part)) }));
}

/** `doubted`: how the workload ended, if that may have cut this run short whatever its client said on the way out. */
function endingOf(runs: TrackedRun[], doubted: RunEnding | undefined): RunEnding {
  const unfinished = runs.find(({ info }) => info.status !== "FINISHED")?.info.status;
  if (unfinished === "FAILED") return { phase: "failed", reason: "its MLflow run failed" };
  if (doubted && doubted.phase !== "completed") return { phase: doubted.phase, reason: doubted.reason };
  if (unfinished && !(doubted && unfinished === "RUNNING"))
    return { phase: "interrupted", reason: "its MLflow run did not finish" };
  return { phase: "completed", reason: null };
}

function write(host: CapturedRun, { section, runs, params, seed }: Part, ending: RunEnding): void {
  const { home, secrets, runDir } = host;
  const { run, batch: _batch, previous_attempt: _attempt, ...facts } = host.facts;
  const condition = { experiment: facts.experiment, source: facts.source, params };
  storeCondition(home, condition);
  const entries = section.entries ?? [];
  const start = Math.min(runs[0]?.info.start_time ?? Date.now(), entries[0]?.time ?? Date.now());
  const own = { run: ulid(), condition: conditionId(condition), started_at: new Date(start).toISOString() };
  const writer = new RunWriter(home, { ...facts, ...own, params, seed, split_from: run }, { secrets });
  writer.guarded(() => {
    for (const { events, time } of entries) {
      const kept = events.flatMap((event): SectionEntry["events"] => {
        if (event.type !== "artifact") return event.type === "param" ? [] : [event];
        const path = join("artifacts", event.name);
        placeArtifact(join(runDir, event.path), join(writer.runDir, path), true);
        return [{ ...event, path }];
      });
      writer.log.record(kept, time);
    }
  });
  writer.finish({ ...ending, time: entries.at(-1)?.time });
  if (writer.failure) throw new Error(writer.failure);
}

/** Returns how many there are. */
export async function splitRuns(tracker: Tracker, ending: RunConclusion): Promise<number> {
  const parts = partsOf(tracker);
  for (const part of parts) {
    // The client ends its open runs as finished when Python exits, even by an exception.
    const isDoubted =
      ending.spoilt || part.runs.some((run) => run.info.status === "RUNNING" || tracker.mayHaveBeenOpen(run));
    write(tracker.host, part, endingOf(part.runs, isDoubted ? ending : undefined));
    await new Promise(setImmediate);
  }
  return parts.length;
}
