// The limits of docs/limits.md, each passed by far, with the system capping memory and processor time.
import { expect } from "bun:test";
import { appendFileSync, existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { testIf } from "./support/needs";
import { executable, Sandbox } from "./support/sandbox";
import { until } from "./support/until";

const CAP = ["prlimit", "--data=512000000", "--cpu=5", "--core=0"];
const capTest = testIf(Bun.which("prlimit") !== null, "prlimit");
const capped = (box: Sandbox, args: string[]) => box.spawn([...CAP, executable, ...args]).done;

/** Makes a file of 4 GB that takes no room. */
function swell(box: Sandbox, name: string) {
  box.write({ [name]: "" });
  truncateSync(join(box.project, name), 4e9);
}

const E = "experiments/e";
const P = "hillclimb/problems/p";
const RUN = ["run", "e"];
const VALIDATE = ["validate", "e"];
const BUILD = ["build"];
const VERIFY = ["problem", "verify", "p"];
const SEARCH = ["search", "start", "p"];
const count = (length: number, make: (at: number) => string) => Array.from({ length }, (_, at) => make(at));
const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
const aliases = count(12, (at) => `  p${at}: &p${at} [${Array(9).fill(at ? `*p${at - 1}` : "1")}]`).join("\n");
const report = (block: string, times = 1) => ({ [`${E}/report.yaml`]: `blocks:\n${`  - ${block}\n`.repeat(times)}` });
const CSV = report("{type: line, source: a.csv, x: a, y: [b]}");

const PROBLEM = {
  "hillclimb/config.yaml": "",
  [`${P}/problem.yaml`]: "metric: points\nhigher_is_better: true\nsolution: solution.sh\nbaseline: base.sh\n",
  [`${P}/description.md`]: "Print a number.\n",
  [`${P}/base.sh`]: "echo 1\n",
  [`${P}/verifier.sh`]: '#!/bin/sh\nsh solution.sh > "$HILLCLIMB_RESULT"\n',
};

interface Case {
  args: string[];
  says: RegExp;
  huge?: string;
  files?: Record<string, string>;
}

const REFUSED: Record<string, Case> = {
  "trialbook.yaml": { huge: "trialbook.yaml", args: ["list"], says: /limit of 256 KiB/ },
  "workload.yaml": { huge: `${E}/workload.yaml`, args: RUN, says: /limit of 256 KiB/ },
  env_file: {
    huge: "big.env",
    files: { [`${E}/workload.yaml`]: "env_file: big.env" },
    args: RUN,
    says: /limit of 100 kB/,
  },
  "report.yaml": { huge: `${E}/report.yaml`, args: VALIDATE, says: /limit of 256 KiB/ },
  "a sweep file": { huge: "s.yaml", args: [...RUN, "--sweep", "s.yaml"], says: /limit of 256 KiB/ },
  "problem.yaml": { huge: `${P}/problem.yaml`, args: VERIFY, says: /limit of 256 KiB/ },
  "the search config": { huge: "hillclimb/config.yaml", args: SEARCH, says: /limit of 256 KiB/ },
  "experiment.yaml": { huge: `${E}/experiment.yaml`, args: VALIDATE, says: /limit of 1 MiB/ },
  "YAML aliases": { files: { [`${E}/workload.yaml`]: `params:\n${aliases}` }, args: RUN, says: /alias/ },
  "YAML nesting": {
    files: { [`${E}/workload.yaml`]: `params: {a: ${nested(100_000)}}` },
    args: RUN,
    says: /workload\.yaml:1: .*limit of 200/,
  },
  "a source's bytes": { huge: `${E}/weights.bin`, args: RUN, says: /50 MB[\s\S]*weights\.bin/ },
  "a source's files": {
    files: Object.fromEntries(count(10_001, (at) => `${E}/${at}`).map((name) => [name, ""])),
    args: RUN,
    says: /10,?000 files/,
  },
  "a param's file": { huge: "v.json", args: [...RUN, "--set", "a=@v.json"], says: /limit of 1 MB/ },
  "a param's endless file": { args: [...RUN, "--set", "a=@/dev/zero"], says: /limit of 1 MB/ },
  "a param's nesting": { args: [...RUN, "--set", `a=${nested(50_000)}`], says: /200/ },
  "a param's digits": { args: [...RUN, "--set", `a=${"9".repeat(100_000)}`], says: /2\^53/ },
  "a grid": {
    args: [...RUN, ...["a", "b", "c"].flatMap((name) => ["--grid", `${name}=${count(5000, String)}`])],
    says: /limit of 100,?000/,
  },
  "a range": {
    files: { "s.yaml": "params: {a: {min: 0, max: 1, step: 1e-12}}" },
    args: [...RUN, "--sweep", "s.yaml"],
    says: /limit of 100,?000/,
  },
  "a batch": { args: [...RUN, "--grid", `a=${count(1000, String)}`, "--replicates", "90000"], says: /100,?000/ },
  "runs on a GPU": { args: [...RUN, "--runs-per-gpu", "65"], says: /to 64/ },
  jobs: { args: [...RUN, "--jobs", "1001"], says: /1,?000/ },
  "a filter's length": { args: ["runs", "--where", `${"seed = 1 or ".repeat(9000)}seed = 1`], says: /4,?000/ },
  "a filter's nesting": { args: ["runs", "--where", `${"(".repeat(1900)}seed = 1${")".repeat(1900)}`], says: /32/ },
  "sort keys": { args: ["runs", `--sort=${count(5000, (at) => `params.p${at}`)}`], says: /\b8\b/ },
  columns: { args: ["runs", `--columns=${count(5000, (at) => `params.p${at}`)}`], says: /limit of 100\b/ },
  "a prompt's template": {
    huge: "hillclimb/prompts/draft.md",
    args: [...SEARCH, "--agent-command", "true"],
    says: /limit of 256 KiB/,
  },
  "a report's blocks": { files: report("{type: markdown, source: a.md}", 1000), args: VALIDATE, says: /\b64\b/ },
  "a Markdown file": {
    files: report("{type: markdown, source: a.md}"),
    huge: `${E}/a.md`,
    args: BUILD,
    says: /limit of 1 MiB/,
  },
  "a CSV": { files: CSV, huge: `${E}/a.csv`, args: BUILD, says: /limit of 256 MiB/ },
  "a CSV's row": { files: { ...CSV, [`${E}/a.csv`]: `a,b\n1,"${"x".repeat(2e7)}` }, args: BUILD, says: /1 MiB/ },
  "a verifier's result": {
    files: { [`${P}/verifier.sh`]: '#!/bin/sh\ntruncate -s 4G "$HILLCLIMB_RESULT"' },
    args: VERIFY,
    says: /limit of 1 MiB/,
  },
  "parallel agents": { args: [...SEARCH, "--parallel", "65"], says: /\b64\b/ },
  "a trial's replicates": { args: [...SEARCH, "--replicates", "1001"], says: /1,?000/ },
  "a suite": {
    files: { "s.yaml": `problems: [${Array(2000).fill("p")}]` },
    args: ["search", "start", "s.yaml"],
    says: /at most 64/,
  },
};

capTest("the cap ends a program that takes a gigabyte", async () => {
  const take = (megabytes: number) =>
    new Sandbox().spawn([...CAP, process.execPath, "-e", `Buffer.alloc(${megabytes}e6, 1)`]).done;
  expect((await take(10)).code).toBe(0);
  expect((await take(1000)).code).not.toBe(0);
});

for (const [name, { args, says, huge, files = {} }] of Object.entries(REFUSED)) {
  capTest(`past the limit on ${name}, the command is refused and records nothing`, async () => {
    const box = new Sandbox();
    box.write(PROBLEM);
    box.experiment("e", "true", "params: {a: {type: any, default: 1}, b: 1, c: 1}");
    box.write(files);
    if (huge) swell(box, huge);
    const { code, stdout, stderr } = await capped(box, args);
    const said = stdout + stderr;
    expect(said.length > 2000 ? said.slice(0, 1000) + said.slice(-1000) : said).toMatch(says);
    expect([1, 2]).toContain(code);
    expect([box.home, join(box.project, "hillclimb/runs")].filter(existsSync)).toEqual([]);
  });
}

capTest("a YAML file of very many keys, within its limit of size, is read", async () => {
  const box = new Sandbox();
  const keys = count(50_000, (at) => `k${at}: 1\n`).join("");
  appendFileSync(join(box.experiment("e", "true"), "experiment.yaml"), keys);
  // Only time is capped. Under a cap on memory, Bun runs this about five times as slowly.
  expect(await box.spawn(["prlimit", "--cpu=8", executable, ...VALIDATE]).done).toMatchObject({ code: 0 });
});

capTest("tags and a note are refused past their limits, and the old ones stay", async () => {
  const box = new Sandbox();
  box.experiment("e", "true");
  const { id } = await box.run("e");
  await box.ok(["note", id, "kept"]);
  expect((await capped(box, ["tag", id, ...count(5000, String)])).stderr).toMatch(/\b50\b/);
  expect((await capped(box, ["tag", id, "x".repeat(101)])).stderr).toMatch(/\b100\b/);
  const endless = await box.spawn(["sh", "-c", 'yes | "$@"', "sh", ...CAP, executable, "note", id, "-"]).done;
  expect(endless.stderr).toMatch(/20,?000/);
  expect(await box.json(["note", id])).toMatchObject({ tags: [], note: "kept" });
});

capTest("output past the limits on nesting and metric names is still recorded", async () => {
  const box = new Sandbox();
  const deep = `{"type":"log","message":${nested(1e6)}}`;
  const names = `seq -f '{"type":"metric","name":"m%g","value":1}' 20000`;
  box.experiment("e", `cat deep; ${names}`, "", { deep: `${deep}\n` });
  expect((await capped(box, [...RUN, "--quiet"])).code).toBe(0);
  const [run] = box.stored();
  expect(run.lines()).toEqual([deep]);
  expect(run.events("metric")).toHaveLength(20_000);
  expect(Object.keys(run.record().metrics)).toHaveLength(10_000);
});

capTest("the server refuses a body, a page or a chart past its limit, and goes on", async () => {
  const box = new Sandbox();
  box.experiment("e", "true", "params: {a: {type: any, default: 1}}");
  const { id } = await box.run("e");
  const server = box.spawn([...CAP, executable, "serve", "--port", "0", "--no-open"]);
  const { origin } = new URL(await until(() => /^http\S+(?=\n)/.exec(server.output.stdout)?.[0]));
  const headers = { authorization: `Bearer ${box.env.TRIALBOOK_TOKEN}`, "content-type": "application/json" };
  const status = async (path: string, body?: string) =>
    (await fetch(`${origin}/api/v1${path}`, { headers, body, method: body ? "POST" : "GET", keepalive: false })).status;
  const launch = (value: string) => status("/runs", `{"experiment": "e", "params": {"a": ${value}}}`);
  expect(await launch(`"${"x".repeat(3e6)}"`)).toBe(413);
  expect(await launch(`"${"x".repeat(1.5e6)}"`)).toBe(413);
  expect(await launch(nested(900_000))).toBe(400);
  expect(await status(`/runs/${id}/instances?limit=100001`)).toBe(400);
  expect(await status(`/runs/${id}/events?limit=10001`)).toBe(400);
  expect(await status(`/runs/${id}/series?name=x&points=1000000000`)).toBe(400);
  expect(await status("/runs")).toBe(200);
  expect(box.stored()).toHaveLength(1);
});
