// Each job at a usual size and at ten times that. Neither processor time nor peak memory may grow over tenfold.
import { join } from "node:path";
import { Home } from "../../../src/runs/home";
import { executablePath } from "../../build";
import { installPrograms } from "../../programs";
import { Bench } from "../bench";
import { writeRuns } from "../many-runs";

interface Job {
  work: string;
  usual: number;
  /** Writes what the job needs, and returns its command. */
  prepare(bench: Bench, size: number): string[];
}

function withRuns(...command: string[]): Job["prepare"] {
  return (bench, size) => {
    for (const _ of writeRuns(new Home(bench.home), 0, size));
    return command;
  };
}

const JOBS: Job[] = [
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
];

async function cost(job: Job, size: number): Promise<{ ms: number; mb: number }> {
  await using bench = new Bench();
  // A child of this process would inherit its peak memory as a floor; a grandchild does not.
  const command = ["/usr/bin/time", "-f", "%U %S %M", executablePath, ...job.prepare(bench, size)];
  const last = bench.exec(command).stderr.toString().trim().split("\n").at(-1) ?? "";
  const [user = Number.NaN, system = Number.NaN, kib = Number.NaN] = last.split(" ").map(Number);
  return { ms: (user + system) * 1000, mb: (kib * 1024) / 1e6 };
}

export async function measure(bench: Bench): Promise<void> {
  installPrograms(["time"]);
  for (const job of JOBS) {
    const [usual, large] = [await cost(job, job.usual), await cost(job, job.usual * 10)];
    const [small, big] = [job.usual, job.usual * 10].map((size) => size.toLocaleString("en-US"));
    for (const [what, key, unit] of [
      ["processor time", "ms", "ms"],
      ["peak memory", "mb", "MB"],
    ] as const) {
      const work = `${job.work}, ${big}: ${what}`;
      bench.row({ work, value: large[key], unit, target: usual[key] * 10, beside: [`at ${small}`, usual[key]] });
    }
  }
}
