// Damage to the run index, which is only a cache.
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { answers, SweepJob } from "../jobs/sweep";
import { type Chaos, pick, World } from "../world";

const PAGE = 4096;
const junk = ({ random }: Chaos, length: number): Uint8Array => Uint8Array.from({ length }, () => random() * 256);

function overwritePage(chaos: Chaos, path: string, page: Uint8Array): void {
  const bytes = readFileSync(path);
  bytes.set(page, Math.floor(chaos.random() * (bytes.length / PAGE)) * PAGE);
  writeFileSync(path, bytes);
}

const DAMAGE: Record<string, (chaos: Chaos, path: string) => void> = {
  deleted: (_, path) => rmSync(path),
  "filled with junk": (chaos, path) => writeFileSync(path, junk(chaos, 10 * PAGE)),
  "cut short": ({ random }, path) => truncateSync(path, Math.floor(random() * Bun.file(path).size)),
  "given a page of junk": (chaos, path) => overwritePage(chaos, path, junk(chaos, PAGE)),
  "given a page of zeros": (chaos, path) => overwritePage(chaos, path, new Uint8Array(PAGE)),
  "given a junk log": (chaos, path) => writeFileSync(`${path}-wal`, junk(chaos, 3 * PAGE)),
};

export async function corruptIndex(chaos: Chaos, times: number): Promise<void> {
  await using world = new World(chaos);
  const job = new SweepJob(world);
  await world.succeed([...job.command(), "--replicates", "1"]);
  const expected = await answers(world);
  for (let turn = 0; turn <= times; turn++) {
    const [name, damage] = pick(chaos, Object.entries(DAMAGE));
    const [index] = new Bun.Glob(".cache/trialbook/*/index/*.sqlite").scanSync({ cwd: world.env.HOME, dot: true });
    world.doing = `the index, ${name}`;
    damage(chaos, join(world.env.HOME, index as string));
    // The last damage is met by the rest of the sweep.
    if (turn === times) break;
    world.count("damaged indexes");
    world.check(Bun.deepEquals(await answers(world), expected), "the answers changed");
    await job.audit();
  }
  await job.finish();
}
