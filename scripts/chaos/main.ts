// Does faults to the executable and checks what each leaves behind. See docs/reliability.md.
// `bun run chaos [--short | --kills N] [--seed N] [--lanes N] [SCENARIO...]` exits with 1 on any violation.
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { seededRandom } from "../../src/stats/random";
import { build, executablePath } from "../build";
import { installPrograms } from "../programs";
import { SCENARIOS, type Scenario } from "./scenarios";
import type { Tally } from "./world";

const { values: flags, positionals } = parseArgs({
  options: {
    short: { type: "boolean" },
    kills: { type: "string" },
    seed: { type: "string", default: "1" },
    // A scenario spends part of its time waiting, so there is one more than there are cores.
    lanes: { type: "string", default: String(availableParallelism() + 1) },
    inside: { type: "boolean" },
  },
  allowPositionals: true,
});
const names = positionals.length > 0 ? positionals : Object.keys(SCENARIOS).filter((name) => timesOf(name) > 0);

function whole(flag: "kills" | "seed" | "lanes"): number {
  if (!/^\d+$/.test(flags[flag] ?? "0")) throw new Error(`--${flag} takes a whole number`);
  return Number(flags[flag] ?? 0);
}

function scenario(name: string): Scenario {
  const found = SCENARIOS[name];
  if (found) return found;
  throw new Error(`no scenario "${name}"; choose from ${Object.keys(SCENARIOS).join(", ")}`);
}

function timesOf(name: string): number {
  return scenario(name).times[flags.short ? 1 : 0];
}

/** Each scenario has random numbers of its own, so it makes the same choices when it is run alone. */
async function runHere(name: string): Promise<Tally> {
  const tally: Tally = { counts: {}, violations: [] };
  const random = seededRandom(Bun.hash.crc32(`${flags.seed} ${name}`));
  await scenario(name)
    .run({ executable: executablePath, random, tally }, timesOf(name))
    .catch((error: Error) => tally.violations.push(`the scenario could not go on: ${error.stack}`));
  return tally;
}

/** In a process of its own, and a mount namespace if it needs one. */
async function runApart(name: string, seed: number): Promise<Tally> {
  const command = [process.execPath, import.meta.path, "--inside", `--seed=${seed}`, name];
  if (flags.short) command.push("--short");
  const child = Bun.spawn(scenario(name).mounts ? ["unshare", "-rm", ...command] : command);
  const [printed, code] = await Promise.all([new Response(child.stdout).text(), child.exited]);
  return code === 0 ? JSON.parse(printed) : { counts: {}, violations: [`the scenario exited with ${code}`] };
}

/** Each scenario once. Then those that kill go round again, with the next seed, until there have been enough kills. */
function* turns(): Generator<[name: string, seed: number]> {
  const killing = names.filter((name) => name.startsWith("kill-"));
  let [seed, kills] = [whole("seed"), 0];
  for (let round = names; round.length > 0; round = killing, seed++) {
    for (const name of round) {
      if (round === killing && kills >= whole("kills")) return;
      if (killing.includes(name)) kills += timesOf(name);
      yield [name, seed];
    }
  }
}

function addTo(total: Tally, { counts, violations }: Tally): void {
  for (const [what, count] of Object.entries(counts)) total.counts[what] = (total.counts[what] ?? 0) + count;
  total.violations.push(...violations);
}

async function runAll(): Promise<void> {
  names.forEach(scenario);
  installPrograms(["bwrap", "git", "unshare"]);
  build();
  const totals = new Map([...names, "all"].map((name): [string, Tally] => [name, { counts: {}, violations: [] }]));
  const all = totals.get("all") as Tally;
  const seconds = (): number => Math.round(performance.now() / 1000);
  const waiting = turns();
  const lane = async (): Promise<void> => {
    for (const [name, seed] of waiting) {
      const tally = await runApart(name, seed);
      for (const total of [all, totals.get(name) as Tally]) addTo(total, tally);
      for (const violation of tally.violations) console.error(`${name}, seed ${seed}: ${violation}`);
      console.error(`${seconds()} s: ${name} is done with seed ${seed}; ${all.counts.SIGKILLs ?? 0} SIGKILLs so far`);
    }
  };
  await Promise.all(Array.from({ length: Math.max(1, whole("lanes")) }, lane));
  console.log(`Seed ${flags.seed}\n\n| Scenario | Done | Violations |\n|---|---|---|`);
  for (const [name, { counts, violations }] of totals) {
    const done = Object.entries(counts).map(([what, count]) => `${what}: ${count}`);
    console.log(`| ${name} | ${done.sort().join(", ")} | ${violations.length} |`);
  }
  console.log(`\n${all.violations.length} violations in ${seconds()} s`);
  process.exitCode = all.violations.length > 0 ? 1 : 0;
}

if (flags.inside) console.log(JSON.stringify(await runHere(names[0] as string)));
else await runAll();
