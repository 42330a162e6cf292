// The jobs that the suite `scaling` runs at two sizes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Home } from "../../src/runs/home";
import { boardFile, mlflowRun } from "../../test/support/foreign-logs";
import type { Bench } from "./bench";
import { writeRuns } from "./many-runs";

export interface ScaledJob {
  work: string;
  usual: number;
  /** Writes what the job needs, and returns its command. The project's file `stdin`, if there is one, is its input. */
  prepare(bench: Bench, size: number): string[];
}

function withRuns(...command: string[]): ScaledJob["prepare"] {
  return (bench, size) => {
    for (const _ of writeRuns(new Home(bench.home), 0, size));
    return command;
  };
}

const lines = (count: number, line: (at: number) => object): string =>
  Array.from({ length: count }, (_, at) => `${JSON.stringify(line(at))}\n`).join("");
const points = (count: number): string => lines(count, (step) => ({ type: "metric", name: "loss", value: step, step }));

/** Pure noise, so that a race finds no winner and uses all its runs. */
const NOISY = `echo "{\\"type\\":\\"metric\\",\\"name\\":\\"m\\",\\"value\\":$(echo "$TRIALBOOK_PARAM_A $ADB_SEED" | md5sum | tr -dc 1-9 | cut -c1-3)}"`;

function steering(command: (size: number) => string[]): ScaledJob["prepare"] {
  return (bench, size) => {
    bench.experiment("e", NOISY, "params: {a: 0.5}\nresults: {m: min}");
    return [...command(size), "--max-runs", `${size}`, "--quiet"];
  };
}

export const SCALED_JOBS: ScaledJob[] = [
  {
    work: "Record metrics",
    usual: 100_000,
    prepare(bench, size) {
      bench.experiment("e", `seq -f '{"type":"metric","name":"loss","value":%.0f}' ${size}`);
      return ["run", "e", "--quiet"];
    },
  },
  {
    work: "Run a sweep of conditions",
    usual: 30,
    prepare(bench, size) {
      bench.experiment("e", "true", "params: {a: 1}");
      return ["run", "e", "--grid", `a=${[...Array(size).keys()]}`, "--jobs", "2", "--quiet"];
    },
  },
  { work: "Index and export runs", usual: 1000, prepare: withRuns("runs", "--all", "--csv") },
  { work: "Index and compare runs", usual: 500, prepare: withRuns("compare", "sweep", "--json") },
  {
    work: "Build a snapshot of experiments",
    usual: 100,
    prepare(bench, size) {
      for (let at = 0; at < size; at++) bench.experiment(`e${at}`, "true");
      return ["build"];
    },
  },
  {
    work: "Chart a CSV of rows",
    usual: 100_000,
    prepare(bench, size) {
      bench.experiment("e", "true");
      bench.write({
        "experiments/e/report.yaml": "blocks: [{type: line, source: a.csv, x: step, y: [loss]}]",
        "experiments/e/a.csv": `step,loss\n${Array.from({ length: size }, (_, at) => `${at},${1 / (at + 1)}\n`).join("")}`,
      });
      return ["build"];
    },
  },
  {
    work: "Search over evaluations",
    usual: 20,
    prepare(bench, size) {
      const files = {
        "problem.yaml": "metric: points\nhigher_is_better: true\nsolution: solution.sh\nbaseline: base.sh\n",
        "description.md": "Print a high number.\n",
        "base.sh": "echo 10.5\n",
        "verifier.sh": '#!/bin/sh\nsh solution.sh > "$HILLCLIMB_RESULT"\n',
      };
      for (const [name, text] of Object.entries(files)) bench.write({ [join("p", name)]: text });
      return ["search", "start", "./p", "--max-evaluations", `${size}`, "--seed", "1", "--quiet"];
    },
  },
  {
    work: "Record a stream of metrics",
    usual: 100_000,
    prepare(bench, size) {
      bench.write({ stdin: points(size) });
      return ["record"];
    },
  },
  {
    work: "Export the history of points",
    usual: 100_000,
    prepare(bench, size) {
      bench.write({ points: points(size) });
      bench.cli("exec", "--", "cat", "points");
      return ["history"];
    },
  },
  {
    work: "Import MLflow runs",
    usual: 200,
    prepare(bench, size) {
      for (let run = 0; run < size; run++)
        bench.write(mlflowRun(run, { lr: run % 20, seed: run }, { loss: [3, 2, 1] }));
      return ["import", "mlruns"];
    },
  },
  {
    work: "Import TensorBoard scalars",
    usual: 50_000,
    prepare(bench, size) {
      writeFileSync(join(bench.project, "events.out.tfevents.1.host"), boardFile("loss", [...Array(size).keys()]));
      return ["import", "."];
    },
  },
  { work: "Regroup runs", usual: 500, prepare: withRuns("compare", "sweep", "--by", "lr", "--json") },
  { work: "Export a home of runs", usual: 300, prepare: withRuns("export", "../exported") },
  {
    work: "Slice and cluster instances",
    usual: 5000,
    prepare(bench, size) {
      for (const side of [2, 3]) {
        const data = (id: number): object => ({
          id,
          scores: { ok: id % side },
          meta: { topic: id % 7, text: id >> 2 },
        });
        bench.write({
          side: lines(size, (id) => ({ type: "agent.event", agent: "a", kind: "instance", data: data(id) })),
        });
        bench.cli("exec", "--set", `side=${side}`, "--", "sh", "-c", "cat side");
      }
      return ["compare", "--source", "all", "--slice", "topic", "--cluster", "text"];
    },
  },
  {
    work: "Race over runs",
    usual: 40,
    prepare: steering((size) => ["race", "e", "--grid", `a=${[...Array(size / 10).keys()]}`]),
  },
  { work: "Tune over runs", usual: 30, prepare: steering(() => ["tune", "e", "--space", "a=0..1", "--seed", "1"]) },
  {
    work: "Search a tree of files",
    usual: 500,
    prepare(bench, size) {
      for (let at = 0; at < size; at++) bench.write({ [`src/${at % 50}/${at}.txt`]: `${at}\n`.repeat(500) });
      bench.write({ "src/cost.sh": "cost=10.5\n" });
      return [
        ...["search", "start", "--edit", "src/*.sh", "--run", '. src/cost.sh; echo "cost $cost"', "--metric", "cost"],
        ...["--pattern", "cost (?<cost>\\S+)", "--goal", "min", "--max-evaluations", "5", "--seed", "1", "--quiet"],
      ];
    },
  },
];
