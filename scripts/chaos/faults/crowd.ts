// Many writers at once.
import { ProblemJob } from "../jobs/problem";
import { BACKENDS } from "../jobs/search";
import { SweepJob } from "../jobs/sweep";
import { type Chaos, World } from "../world";

/** One sweep asked for 8 times, 8 commands recorded, 4 readers, 4 engines and 4 cleaners, all in one home and project. */
export async function crowd(chaos: Chaos, times: number): Promise<void> {
  for (let turn = 0; turn < times; turn++) {
    await using world = new World(chaos);
    const backend = BACKENDS[turn % BACKENDS.length] ?? "files";
    const [sweep, search] = [new SweepJob(world), new ProblemJob(world, backend)];
    world.doing = `many writers, with searches in ${backend}`;
    const commands = [
      ...Array.from({ length: 8 }, () => sweep.command()),
      ...Array.from({ length: 8 }, () => ["exec", "--name", "count", "--", "seq", "500"]),
      ...Array.from({ length: 4 }, () => search.command() ?? []),
      ...Array.from({ length: 4 }, () => ["runs"]),
      ...Array.from({ length: 4 }, () => ["clean", "--sources", "--yes"]),
    ];
    await Promise.all(commands.map((command) => Bun.sleep(chaos.random() * 50).then(() => world.succeed(command))));
    world.count("commands at once", commands.length);
    await sweep.finish();
    await search.audit();
    await search.finish();
    const counted = await world.read<{ runs: { seed: number }[] }>(["runs", "--where", "experiment = 'count'"]);
    const seeds = counted?.runs.map(({ seed }) => seed).sort();
    // A seed is skipped when a command withdraws it after another has chosen the next.
    world.check(seeds?.length === 8 && new Set(seeds).size === 8, `8 commands got the seeds ${seeds}`);
    const searches = (await world.read<{ searches: unknown[] }>(["search", "list"]))?.searches.length;
    world.check(searches === 4, `4 engines left ${searches} searches`);
  }
}
