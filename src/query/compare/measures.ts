// What is compared: a metric's name as a user writes it, and which way is better.
import { declaredResults } from "../../catalog/workload/workload";
import { isImported } from "../../runs/run/record";
import type { Goal } from "../../stats/summary";
import { suggest, TrialbookError } from "../../system/errors";
import { soundsLowerIsBetter } from "../../text/metric-names";
import { RESULT_FIELDS, type Stat, spellingsOf } from "../filter/fields";
import type { IndexedRun } from "../run/run";
import { metricNames, statsOf } from "../run/stats";
import type { CompareContext, CompareRequest } from "./comparison";
import { likelyResult } from "./likely-result";
import { catalogEntry } from "./select";

export interface Measure {
  /** As it is shown: `accuracy` or `max(accuracy)`. */
  label: string;
  name: string;
  /** `run` is for a field of the run itself. */
  stat: Stat | "run";
  goal: Goal;
  /** Nothing said which way is better, so its name did. */
  guessed: boolean;
  /** Nothing said which metric decides, so its name did. */
  picked?: boolean;
}

const MOST_METRICS = 20;

function resultsOf(context: CompareContext, runs: IndexedRun[]): Map<string, Goal> {
  const [newest] = runs as [IndexedRun];
  const reported = Object.entries(declaredResults(catalogEntry(context, newest.experiment)?.dir)).filter(
    ([name]) => Object.hasOwn(newest.results, name) || runs.some((run) => statsOf(run, name)),
  );
  return new Map(reported.length > 0 ? reported : Object.entries(newest.results));
}

/** Which way `results` say that a metric is better, before any run has reported it. */
export function declaredGoal(results: Record<string, Goal>, text: string): Goal | undefined {
  const name = [text, ...spellingsOf(text).names].find((one) => Object.hasOwn(results, one));
  return name === undefined ? undefined : results[name];
}

export class Measures {
  constructor(
    private readonly declared: ReadonlyMap<string, Goal>,
    private readonly reported: ReadonlySet<string>,
    /** Of imported runs, which can declare nothing: the metric that is most likely their result. */
    private readonly likely?: string,
  ) {}

  /** `runs` are newest first, and there is at least one. */
  static of(context: CompareContext, runs: IndexedRun[]): Measures {
    const [declared, reported] = [resultsOf(context, runs), metricNames(runs)];
    const isOpen = declared.size === 0 && reported.size > 1 && runs.every(isImported);
    return new Measures(declared, reported, isOpen ? likelyResult(runs) : undefined);
  }

  /** The first decides. */
  chosen({ metric = [], goal }: CompareRequest): [Measure, ...Measure[]] {
    const given = metric.filter((text) => text.trim());
    if (given.length > MOST_METRICS) {
      throw new TrialbookError("usage", `${given.length} metrics are over the limit of ${MOST_METRICS}`, "Give fewer.");
    }
    const measures = (given.length > 0 ? given : this.defaults()).map((text) => this.parse(text));
    const [first, ...rest] = new Map(measures.map((measure) => [measure.label, measure])).values();
    const picked = given.length === 0 && this.likely !== undefined;
    return [{ ...(first as Measure), picked, ...(goal && { goal, guessed: false }) }, ...rest];
  }

  /** The metric whose best step the others are read at. */
  anchor(text: string): Measure {
    const measure = this.parse(text);
    const { name, stat, guessed, goal } = measure;
    if (stat === "min" || stat === "max") return measure;
    if (stat === "last" && !guessed) return { ...measure, label: `${goal}(${name})`, stat: goal };
    throw new TrialbookError("usage", `"${text}" does not name a step`, `Write max(${name}) or min(${name}).`);
  }

  private defaults(): string[] {
    if (this.declared.size > 0) return [...this.declared.keys()].slice(0, MOST_METRICS);
    const names = this.likely === undefined ? [...this.reported] : [this.likely];
    if (names.length === 1) return names;
    if (names.length === 0) {
      throw new TrialbookError("usage", "these runs report no metric", "Print one as JSON, or compare duration_s.");
    }
    const hint = `Name one, or declare results in workload.yaml. They report: ${names.slice(0, 12).join(", ")}.`;
    throw new TrialbookError("usage", "no metric is declared to compare by", hint);
  }

  /** A name that some run reports is taken as it is, however it reads. */
  private parse(text: string): Measure {
    const { declared, reported } = this;
    const { stat, names } = reported.has(text) ? { stat: "last" as const, names: [text] } : spellingsOf(text);
    const [written = text] = names;
    const name = names.find((one) => reported.has(one));
    if (name === undefined && RESULT_FIELDS.includes(text.trim())) {
      return { label: written, name: written, stat: "run", goal: declared.get(written) ?? "min", guessed: false };
    }
    const known = name ?? names.find((one) => declared.has(one)) ?? (declared.has(text) ? written : undefined);
    if (known === undefined) {
      const all = [...new Set([...declared.keys(), ...reported]), ...RESULT_FIELDS];
      throw new TrialbookError("usage", `none of these runs has the metric "${written}"`, suggest(written, all));
    }
    const stated =
      declared.get(text) ?? declared.get(known) ?? declared.get(written) ?? (stat === "last" ? undefined : stat);
    const label = stat === "last" ? known : `${stat}(${known})`;
    return { label, name: known, stat, goal: stated ?? (soundsLowerIsBetter(known) ? "min" : "max"), guessed: !stated };
  }
}
