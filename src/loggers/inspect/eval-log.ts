// What one of Inspect's logs says: a task, evaluated with one model.

import { statSync } from "node:fs";
import { messageOf } from "../../system/errors";
import { isObject, type Json, type JsonObject, toText } from "../../system/formats/json";
import type { FoundLog, GrowingLog, LogEnding, LogFacts, LogSink, Steps } from "../log";
import { metricEvent, UNFINISHED } from "../log";
import { type EvalArchive, openArchive } from "./archive";
import { objectOf, objectsOf, SampleEvents, timeOf } from "./sample";

type Header = EvalArchive["header"];

/** Settings of how requests are sent, which cannot change an answer. */
const TRANSPORT = new Set([
  "max_connections",
  "max_retries",
  "timeout",
  "attempt_timeout",
  "api_key",
  "cache",
  "batch",
]);

/** Without what is unset or empty. */
function given(values: Record<string, Json | undefined>): JsonObject {
  const isSet = ([name, value]: [string, Json | undefined]): boolean =>
    value != null && !TRANSPORT.has(name) && !(isObject(value) && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(values).filter(isSet)) as JsonObject;
}

/** Each under its name, and a second of that name under `name-2`. */
function byName(items: [Json | undefined, JsonObject][]): JsonObject {
  const groups = Map.groupBy(items, ([name]) => toText(name ?? ""));
  const pairs = [...groups].flatMap(([name, same]) =>
    same.map(([, item], at) => [at ? `${name}-${at + 1}` : name, item]),
  );
  return given(Object.fromEntries(pairs));
}

/** A prompt that was edited in the task's code is in the plan, so the plan is part of the condition too. */
function paramsOf({ eval: spec, plan }: Header): JsonObject {
  const args = objectOf(spec.task_args);
  const repeatsArg = (value: Json): boolean => typeof value === "string" && Object.values(args).includes(value);
  const steps = objectsOf(objectOf(plan).steps);
  const settings = steps.map(({ solver, params, params_passed }): [Json | undefined, JsonObject] => {
    const passed = Object.entries(objectOf(params_passed ?? params)).filter(([, value]) => !repeatsArg(value));
    return [solver, given(Object.fromEntries(passed))];
  });
  return {
    ...given({ ...objectOf(objectOf(plan).config), ...objectOf(spec.model_generate_config) }),
    ...args,
    ...given({
      ...(Object.hasOwn(args, "model") && { task_model: args.model }),
      model: spec.model,
      model_args: given(objectOf(spec.model_args)),
      model_roles: spec.model_roles,
      task_version: spec.task_version || null,
      solvers: steps.map(({ solver }) => toText(solver ?? "")).join(", ") || null,
      plan: byName(settings),
      scorers: byName(objectsOf(spec.scorers).map(({ name, options }) => [name, given(objectOf(options))])),
    }),
  };
}

/** A score is known as in `scoresOf`. */
const scoreName = ({ scorer, name }: JsonObject): string => [...new Set([scorer ?? name, name])].join("/");

/** Undefined if it has not ended. */
function endingOf({ status, error }: Header): LogEnding | undefined {
  const endings: Record<string, LogEnding> = {
    success: { phase: "completed" },
    error: { phase: "failed", reason: toText(objectOf(error).message ?? "the evaluation failed") },
    cancelled: { phase: "interrupted", reason: "it was cancelled" },
  };
  return Object.hasOwn(endings, toText(status ?? "")) ? endings[status as string] : undefined;
}

function factsOf(header: Header, hasSamples: boolean): LogFacts {
  const { eval: spec, results, stats } = header;
  const { headline, scores } = objectOf(results);
  const deciding = isObject(headline) ? { ...headline, name: headline.score ?? null } : objectsOf(scores)[0];
  const { commit } = objectOf(spec.revision);
  const tags = header.tags ?? spec.tags;
  return {
    experiment: toText(spec.task ?? ""),
    params: paramsOf(header),
    start: timeOf(objectOf(stats).started_at) ?? timeOf(spec.created),
    end: timeOf(objectOf(stats).completed_at),
    revision: typeof commit === "string" ? commit : undefined,
    results: deciding && hasSamples ? { [`instance/${scoreName(deciding)}`]: "max" } : {},
    notes: { tags: Array.isArray(tags) ? tags.map(toText) : [], note: "" },
    ...(endingOf(header) ?? UNFINISHED),
  };
}

/** What one task's logs have given. A task that is tried again has a new log, with the samples that it had finished. */
interface TaskProgress {
  /** Goes before the names of its samples and scores. */
  prefix: string;
  finished: Set<string>;
  name: string;
  /** A success stands, in whatever order the logs are read. */
  ending?: LogEnding;
}

/** The tasks of one run. The first has plain names, and each later one has its own name in front. */
export class EvalTasks {
  private readonly byId = new Map<string, TaskProgress>();

  of({ task_id, task }: JsonObject): TaskProgress {
    return this.byId.getOrInsertComputed(toText(task_id ?? this.byId.size), () => {
      const [name, used] = [toText(task ?? "task"), Array.from(this.byId.values(), ({ prefix }) => prefix)];
      let prefix = "";
      for (let turn = 1; used.includes(prefix); turn++) prefix = `${name}${turn > 1 ? `-${turn}` : ""}/`;
      return { name, prefix, finished: new Set() };
    });
  }

  /** How each task has ended, once its script has. */
  endings(): LogEnding[] {
    return Array.from(this.byId.values(), ({ name, ending }) => ({
      phase: ending?.phase ?? "interrupted",
      reason: `Inspect's task ${name} did not complete: ${ending?.reason ?? "its log has no end"}`,
    }));
  }
}

/** Inspect replaces the whole file as samples finish. */
export class EvalLog implements GrowingLog {
  private readonly taken = new Set<string>();
  private version = "";
  private hasResults = false;
  private task: TaskProgress | undefined;

  constructor(
    private readonly path: string,
    private readonly sink: LogSink,
    private readonly tasks = new EvalTasks(),
  ) {}

  *advance(last: boolean): Steps {
    const { ino, size, mtimeMs } = statSync(this.path);
    const version = `${ino} ${size} ${mtimeMs}`;
    if (version === this.version) return;
    let archive: EvalArchive;
    try {
      archive = openArchive(this.path);
    } catch (error) {
      // It may be half written.
      if (last) throw error;
      return;
    }
    using opened = archive;
    yield* this.take(opened);
    this.version = version;
  }

  *take({ header, samples }: EvalArchive): Steps {
    const task = this.task ?? this.tasks.of(header.eval);
    if (!this.task && task.prefix)
      this.sink.problem(this.path, `it is not the run's first task, so its scores are named ${task.prefix}…`);
    this.task = task;
    if (task.ending?.phase !== "completed") task.ending = endingOf(header) ?? task.ending;
    this.sink.params(task.prefix ? { [task.prefix.slice(0, -1)]: paramsOf(header) } : paramsOf(header));
    for (const [name, read] of samples) {
      if (this.taken.has(name) || task.finished.has(name)) continue;
      this.taken.add(name);
      for (const [event, time] of this.eventsOf(name, read, task)) this.sink.event(event, time);
      yield;
    }
    if (this.hasResults || !isObject(header.results)) return;
    this.hasResults = true;
    const completed = Number(header.results.completed_samples);
    // With none at all, it was told not to log them.
    if (samples.size > 0 && samples.size < completed)
      this.sink.problem(this.path, `it holds ${samples.size} of the ${completed} samples that it counts`);
    const scores = objectsOf(header.results.scores);
    for (const [name, reductions] of Map.groupBy(scores, scoreName)) {
      for (const { reducer, metrics } of reductions) {
        const prefix = reductions.length > 1 && reducer ? `${name}/${toText(reducer)}` : name;
        for (const [metric, result] of Object.entries(objectOf(metrics))) {
          const { value } = objectOf(result);
          if (value === undefined || typeof value === "object") continue;
          this.sink.event(
            metricEvent(`${task.prefix}${prefix}/${metric}`, value),
            timeOf(objectOf(header.stats).completed_at),
          );
        }
      }
    }
  }

  private eventsOf(name: string, read: () => JsonObject, { prefix, finished }: TaskProgress): SampleEvents["events"] {
    try {
      const sample = read();
      if (sample.error == null) finished.add(name);
      return new SampleEvents(sample, this.sink, prefix).events;
    } catch (error) {
      this.sink.problem(this.path, `${name} cannot be read: ${messageOf(error)}`);
      return [];
    }
  }
}

export function inspectRun(path: string): FoundLog {
  return {
    path,
    open() {
      const archive = openArchive(path);
      const { eval_id, run_id, task_id } = archive.header.eval;
      return {
        origin: { tool: "inspect", id: toText(eval_id || [run_id, task_id].filter(Boolean).join("/") || path) },
        // Scores can be edited, or given anew, in place.
        stamp: [archive.header, statSync(path).size],
        *survey(): Steps<LogFacts> {
          yield;
          return factsOf(archive.header, archive.samples.size > 0);
        },
        play: (sink) => new EvalLog(path, sink).take(archive),
        [Symbol.dispose]: archive[Symbol.dispose],
      };
    },
  };
}
