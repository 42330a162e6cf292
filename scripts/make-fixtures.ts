// Writes test/fixtures/stored/<version>.tar.gz: two homes and three projects, as this version stores them.
// Run it once for a release. The archives of earlier releases are never made again: later versions must open them.
// An archive keeps what git would not: empty folders, hard links and old mtimes, which are heartbeats.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { release, totalmem } from "node:os";
import { dirname, join } from "node:path";
import { version } from "../package.json";
import { build, executablePath } from "./build";
import { makeFindings } from "./fixtures/findings";
import { cli, crash, HOLD, PROGRAM, ROOT, system, write } from "./fixtures/place";

const TRAIN = `#!/bin/sh
metric() { "$TRIALBOOK" emit metric "$@"; }
metric loss 1 --step 0
echo '{"type": "metric", "name": "loss", "value": NaN, "step": 1}'
echo '{"type": "metric", "name": "loss", "value": Infinity, "step": 2}'
metric loss 0.5 --step 3
echo '{"type": "metric", "name": "tokens", "value": 12345678901234567890}'
echo '{"type": "metric", "name": "損失@1", "value": NaN}'
metric accuracy $((TRIALBOOK_PARAM_WIDTH * (10 + ADB_SEED)))
echo '{"type": "agent.event", "agent": "a", "kind": "instance", "data": {"id": "q1", "scores": {"right": true}}}'
echo '{"type": "llm.call", "model": "m", "request": {"messages": []}, "cost_usd": 0.25}'
echo "seed $ADB_SEED" > "n é.txt"
"$TRIALBOOK" emit artifact "n é.txt" --name notes
cat data.txt
`;

const LONG = `#!/bin/sh
if [ -e "$TRIALBOOK_CHECKPOINT_DIR/step" ]; then echo "resumed at $(cat "$TRIALBOOK_CHECKPOINT_DIR/step")"; fi
echo 7 > "$TRIALBOOK_CHECKPOINT_DIR/step"
"$TRIALBOOK" emit metric step 7
if [ "$ADB_SEED" = 2 ]; then ${HOLD}; fi
`;

function experiment(id: string, script: string, workload?: string, more = ""): void {
  write("project", {
    [`experiments/${id}/experiment.yaml`]: `schema: expledger/v1\nid: ${id}\ntitle: The ${id} one\ncreated_at: 2026-01-01T00:00:00Z\n${more}`,
    [`experiments/${id}/run.sh`]: script,
    ...(workload !== undefined && { [`experiments/${id}/workload.yaml`]: workload }),
  });
}

async function makeRuns(): Promise<void> {
  write("project", { "data.txt": "some data\n" });
  cli("project", ["init"]);
  experiment("train", TRAIN, "params: {width: 1, label: '007'}\nresults: {accuracy: max}\ninputs: [data.txt]\n");
  experiment("plain", "#!/bin/sh\necho from a plain run\n", undefined, "based_on: [train]\n");
  experiment("broken", "#!/bin/sh\necho out of memory >&2\nexit 3\n", "");
  experiment("long", LONG, "");
  cli("project", ["new", "fresh", "--title", "As new writes it", "--based-on", "train"]);
  cli("project", ["run", "train", "--grid", "width=1,2", "--replicates", "2"]);
  const { id } = JSON.parse(cli("project", ["runs", "--where", "params.width = 2 and seed = 1", "--json"])).runs[0];
  cli("project", ["tag", id, "paper"]);
  cli("project", ["note", id, "Kept for the paper"]);
  cli("project", ["run", "plain"]);
  cli("project", ["run", "broken"], 3);
  cli("project", ["exec", "--name", "probe", "--pattern", "loss=(?<loss>\\S+)", "--", "echo", "loss=0.125"]);
  await crash("project", ["run", "long", "--replicates", "3"]);
}

/** One search that is done and has a pruned candidate, and one whose engine was killed. */
async function makeSearches(project: string, backend: string): Promise<void> {
  write(project, {
    "hillclimb/config.yaml": `store: {backend: ${backend}}\n`,
    "hillclimb/problems/p/problem.yaml":
      "metric: points\nhigher_is_better: true\nsolution: solution.sh\nbaseline: base.sh\n",
    "hillclimb/problems/p/description.md": "Print a high number.\n",
    "hillclimb/problems/p/base.sh": "echo 1\n",
    "hillclimb/problems/p/verifier.sh": '#!/bin/sh\nsh solution.sh > "$HILLCLIMB_RESULT"\n',
  });
  const agent = `if [ $TRIALBOOK_CANDIDATE = c002 ]; then ${HOLD}; fi; echo "echo 1\${TRIALBOOK_CANDIDATE#c}" > solution.sh`;
  // The sandbox cannot mount /proc where parts of it are masked.
  const start = ["search", "start", "p", "--agent-command", agent, "--max-evaluations", "2", "--no-sandbox"];
  cli(project, [...start, "--name", "done"]);
  cli(project, ["search", "prune", "latest", "c002"]);
  await crash(project, [...start, "--name", "killed"]);
  // Otherwise its state would depend on the reader's clock.
  cli(project, ["search", "kill", "latest"]);
}

async function makeAll(output: string): Promise<void> {
  const program = readFileSync(executablePath);
  system(["mount", "-t", "tmpfs", "none", ROOT], "/");
  system(["hostname", "fixture"]);
  writeFileSync(PROGRAM, program, { mode: 0o755 });
  // The records name the boot and describe the hardware, so the namespace has made-up ones.
  const masks = {
    "/proc/sys/kernel/random/boot_id": "00000000-0000-4000-8000-000000000000\n",
    "/proc/cpuinfo": "processor\t: 0\nmodel name\t: Some CPU\n",
  };
  for (const [at, [path, text]] of Object.entries(masks).entries()) {
    write("masks", { [at]: text });
    system(["mount", "--bind", `${ROOT}/masks/${at}`, path]);
  }
  await makeRuns();
  await makeSearches("project", "files");
  await makeSearches("project-sqlite", "sqlite");
  await makeFindings();
  // These two come from system calls, which a namespace cannot mask.
  for (const path of new Bun.Glob("{home,lab-home}/**/*.{json,jsonl}").scanSync({ cwd: ROOT, absolute: true })) {
    const text = readFileSync(path, "utf8");
    writeFileSync(path, text.replaceAll(release(), "6.0.0").replaceAll(String(totalmem()), "8000000000"));
  }
  mkdirSync(dirname(output), { recursive: true });
  const plain = ["--sort=name", "--mtime=2020-01-01", "--owner=0", "--group=0", "--numeric-owner"];
  system(["tar", ...plain, "-czf", output, "home", "project", "project-sqlite", "lab", "lab-home"]);
}

const output = join(import.meta.dir, "..", "test", "fixtures", "stored", `${version}.tar.gz`);
if (process.argv.includes("--inside")) await makeAll(output);
else {
  if (existsSync(output)) throw new Error(`${output} exists. Remove it only if ${version} has not been released.`);
  build();
  const inside = ["unshare", "-rmupf", "--mount-proc", process.execPath, import.meta.path, "--inside"];
  process.exitCode = await Bun.spawn(inside, { stdio: ["ignore", "inherit", "inherit"] }).exited;
}
