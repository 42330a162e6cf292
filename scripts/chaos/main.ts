// Does faults to the executable and checks what each leaves behind. See docs/reliability.md.
// `bun run chaos [--short] [--seed N] [SCENARIO...]` exits with 1 on any violation.
import { parseArgs } from "node:util";
import { seededRandom } from "../../src/stats/random";
import { build, executablePath } from "../build";
import { corruptIndex, crowd, fillDisk, freezeHome } from "./faults";
import type { Job } from "./job";
import { killJobs, killServers } from "./kills";
import { SearchJob } from "./search-job";
import { SweepJob } from "./sweep-job";
import type { Chaos, Tally, World } from "./world";

interface Scenario {
  times: [full: number, short: number];
  run(chaos: Chaos, times: number): Promise<void>;
  mounts?: boolean;
}

const sweep = (world: World): Job => new SweepJob(world);
const detached = (world: World): Job => new SweepJob(world, ["--detach"]);
const inFiles = (world: World): Job => new SearchJob(world, "files");
const inSqlite = (world: World): Job => new SearchJob(world, "sqlite");

const SCENARIOS: Record<string, Scenario> = {
  "kill-runner": { times: [140, 12], run: (chaos, times) => killJobs(chaos, times, sweep) },
  "kill-detached": { times: [100, 8], run: (chaos, times) => killJobs(chaos, times, detached) },
  "kill-engine-files": { times: [100, 8], run: (chaos, times) => killJobs(chaos, times, inFiles) },
  "kill-engine-sqlite": { times: [100, 8], run: (chaos, times) => killJobs(chaos, times, inSqlite) },
  "kill-server": { times: [60, 6], run: killServers },
  "full-disk-runner": { times: [20, 3], run: (chaos, times) => fillDisk(chaos, times, sweep), mounts: true },
  "full-disk-files": { times: [10, 2], run: (chaos, times) => fillDisk(chaos, times, inFiles), mounts: true },
  "full-disk-sqlite": { times: [10, 2], run: (chaos, times) => fillDisk(chaos, times, inSqlite), mounts: true },
  "read-only-home": { times: [4, 2], run: freezeHome, mounts: true },
  "corrupt-index": { times: [40, 6], run: corruptIndex },
  "many-writers": { times: [4, 2], run: crowd },
};

const { values: flags, positionals } = parseArgs({
  options: { short: { type: "boolean" }, seed: { type: "string", default: "1" }, inside: { type: "boolean" } },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(SCENARIOS);
if (!/^\d+$/.test(flags.seed)) throw new Error("--seed takes a whole number");

function scenario(name: string): Scenario {
  const found = SCENARIOS[name];
  if (found) return found;
  throw new Error(`no scenario "${name}"; choose from ${Object.keys(SCENARIOS).join(", ")}`);
}

/** Each scenario has random numbers of its own, so it makes the same choices when it is run alone. */
async function runHere(name: string): Promise<Tally> {
  const { run, times } = scenario(name);
  const tally: Tally = { counts: {}, violations: [] };
  const random = seededRandom(Bun.hash.crc32(`${flags.seed} ${name}`));
  await run({ executable: executablePath, random, tally }, times[flags.short ? 1 : 0]).catch((error: Error) =>
    tally.violations.push(`the scenario could not go on: ${error.stack}`),
  );
  return tally;
}

/** In a process of its own, and a mount namespace if it needs one. */
async function runApart(name: string): Promise<Tally> {
  const command = [process.execPath, import.meta.path, "--inside", `--seed=${flags.seed}`, name];
  if (flags.short) command.push("--short");
  const child = Bun.spawn(scenario(name).mounts ? ["unshare", "-rm", ...command] : command);
  const [printed, code] = await Promise.all([new Response(child.stdout).text(), child.exited]);
  return code === 0 ? JSON.parse(printed) : { counts: {}, violations: [`the scenario exited with ${code}`] };
}

if (flags.inside) console.log(JSON.stringify(await runHere(names[0] as string)));
else {
  names.forEach(scenario);
  build();
  console.log(`Seed ${flags.seed}\n\n| Scenario | Done | Violations |\n|---|---|---|`);
  const violations: string[] = [];
  const waiting = names.values();
  const lane = async (): Promise<void> => {
    for (const name of waiting) {
      const tally = await runApart(name);
      const done = Object.entries(tally.counts).map(([what, count]) => `${what}: ${count}`);
      console.log(`| ${name} | ${done.sort().join(", ")} | ${tally.violations.length} |`);
      for (const violation of tally.violations) console.error(`${name}: ${violation}`);
      violations.push(...tally.violations);
    }
  };
  await Promise.all([lane(), lane()]);
  console.log(`\n${violations.length} violations in ${Math.round(performance.now() / 1000)} s`);
  process.exitCode = violations.length > 0 ? 1 : 0;
}
