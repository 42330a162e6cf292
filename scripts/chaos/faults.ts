// Faults of the disk and the cache, and many writers at once.
import { readFileSync, rmSync, statfsSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "./job";
import { BACKENDS, SearchJob } from "./search-job";
import { SweepJob } from "./sweep-job";
import { type Chaos, type Outcome, pick, World } from "./world";

const DISK_BYTES = 16 << 20;

function freeBytes({ root }: World): number {
  const { bavail, bsize } = statfsSync(root);
  return bavail * bsize;
}

function checkRefused(world: World, { code, stdout, stderr }: Outcome, cause: RegExp): void {
  const said = stdout + stderr;
  const isClear = code === 1 && cause.test(said) && !/^\s+at /m.test(said);
  world.check(isClear, `it exited with ${code} and did not name the cause plainly: ${said.slice(-600)}`);
}

/** The home, the project, the cache and the temporary folder share a disk that has less room than the job needs. */
export async function fillDisk(chaos: Chaos, times: number, create: (world: World) => Job): Promise<void> {
  await using calm = new World(chaos, DISK_BYTES);
  const undisturbed = create(calm);
  const before = freeBytes(calm);
  await calm.succeed(undisturbed.command() ?? []);
  const needed = before - freeBytes(calm);
  for (let turn = 0; turn < times; turn++) {
    await using world = new World(chaos, DISK_BYTES);
    const job = create(world);
    // Cubed, since most of the distinct writes come early.
    const room = Math.floor(chaos.random() ** 3 * needed * 0.8);
    const ballast = join(world.root, "ballast");
    writeFileSync(ballast, Buffer.alloc(freeBytes(world) - room));
    const command = job.command() ?? [];
    world.doing = `${command.join(" ")}, with ${room} bytes free`;
    checkRefused(world, await world.start(command).done, /disk is full|ENOSPC/i);
    world.count("full disks");
    await world.settle();
    if (!job.needsRoomToRead) await job.audit();
    rmSync(ballast);
    await job.audit();
    await job.finish();
  }
}

const QUESTIONS = [
  ["runs", "--all"],
  ["runs", "--where", "params.size > 10 and metrics.loss > 0", "--sort=seed"],
  ["compare", "e"],
];

async function answers(world: World): Promise<unknown[]> {
  const all: unknown[] = [];
  for (const question of QUESTIONS) all.push(await world.read(question));
  return all;
}

/** Half of a sweep is done when the home, and every other time the user's cache too, is mounted read-only. */
export async function freezeHome(chaos: Chaos, times: number): Promise<void> {
  for (let turn = 0; turn < times; turn++) {
    await using world = new World(chaos);
    const job = new SweepJob(world);
    await world.succeed([...job.command(), "--replicates", "1"]);
    await job.audit();
    const expected = await answers(world);
    const id = (await world.read<{ runs: { id: string }[] }>(["runs"]))?.runs[0]?.id ?? "";
    const folders = turn % 2 ? [world.home, world.env.HOME] : [world.home];
    if (chaos.random() < 0.5) rmSync(join(world.env.HOME, ".cache"), { recursive: true });
    for (const folder of folders) world.exec(["mount", "--bind", "-o", "ro", folder, folder]);
    const detached = [...job.command(), "--detach"];
    for (const write of [job.command(), detached, ["tag", id, "x"], ["rm", id, "--yes"], ["exec", "--", "true"]]) {
      world.doing = `${write.join(" ")}, with ${folders.join(" and ")} read-only`;
      checkRefused(world, await world.start(write).done, /read-only/i);
    }
    world.check(Bun.deepEquals(await answers(world), expected), "the answers changed");
    await job.audit();
    for (const folder of folders) world.exec(["umount", folder]);
    world.count("read-only homes");
    await job.finish();
  }
}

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

/** One sweep asked for 8 times, 8 commands recorded, 4 readers and 4 engines, all in one home and project. */
export async function crowd(chaos: Chaos, times: number): Promise<void> {
  for (let turn = 0; turn < times; turn++) {
    await using world = new World(chaos);
    const backend = BACKENDS[turn % BACKENDS.length] ?? "files";
    const [sweep, search] = [new SweepJob(world), new SearchJob(world, backend)];
    world.doing = `many writers, with searches in ${backend}`;
    const commands = [
      ...Array.from({ length: 8 }, () => sweep.command()),
      ...Array.from({ length: 8 }, () => ["exec", "--name", "count", "--", "seq", "500"]),
      ...Array.from({ length: 4 }, () => search.command() ?? []),
      ...Array.from({ length: 4 }, () => ["runs"]),
    ];
    await Promise.all(commands.map((command) => Bun.sleep(chaos.random() * 50).then(() => world.succeed(command))));
    world.count("commands at once", commands.length);
    await sweep.finish();
    await search.audit();
    await search.finish();
    const counted = await world.read<{ runs: { seed: number }[] }>(["runs", "--where", "experiment = 'count'"]);
    const seeds = counted?.runs.map(({ seed }) => seed).sort();
    world.check(Bun.deepEquals(seeds, [1, 2, 3, 4, 5, 6, 7, 8]), `8 commands got the seeds ${seeds}`);
    const searches = (await world.read<{ searches: unknown[] }>(["search", "list"]))?.searches.length;
    world.check(searches === 4, `4 engines left ${searches} searches`);
  }
}
