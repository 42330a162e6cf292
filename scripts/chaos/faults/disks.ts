// A disk that is full, and one that is read-only.
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "../jobs/job";
import { answers, SweepJob } from "../jobs/sweep";
import { type Chaos, type Outcome, World } from "../world";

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
  await calm.succeed(undisturbed.command() ?? [], undisturbed.feed);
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
    checkRefused(world, await world.start(command, job.feed).done, /disk is full|ENOSPC/i);
    world.count("full disks");
    await world.settle();
    if (!job.needsRoomToRead) await job.audit();
    rmSync(ballast);
    await job.audit();
    await job.finish();
  }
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
