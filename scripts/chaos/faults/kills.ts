// SIGKILL and SIGSTOP, at a random moment, of whichever process does a job.
import { hasEnded } from "../../../src/system/processes/proc";
import { waitUntil } from "../../../src/system/wait";
import type { Job } from "../jobs/job";
import { type Chaos, HUNG_MS, World } from "../world";
import { extentOf, type Moment, randomMoment } from "./moment";

const FAULTS_PER_JOB = 8;

/** Does a fault to the process, and tells whether that was still there. */
type Fault = (job: Job, pid: number) => Promise<boolean>;

export const kill: Fault = async (job, pid) => {
  // What a live job had on disk is noted now and then, to see that the kill takes none of it back.
  if (job.world.chaos.random() < 0.2) job.remember();
  return job.world.signal(pid, "SIGKILL");
};

/** As a debugger or a frozen container does. Every other time the process is killed where it stands. */
export const pause: Fault = async (job, pid) => {
  const { world } = job;
  if (!(await world.pause(pid))) return false;
  world.count("pauses");
  await job.inspectPaused();
  return world.chaos.random() < 0.5 ? kill(job, pid) : world.signal(pid, "SIGCONT");
};

/** The fault goes to the detached worker if there is one, and otherwise to the command. False if it was over by then. */
async function strike(job: Job, command: string[], moment: Moment, fault: Fault): Promise<boolean> {
  const { world } = job;
  world.doing = `${command.join(" ")}, hit ${moment.name}`;
  const { child, done } = world.start(command, job.feed);
  let [worker, isOver]: [number | undefined, boolean] = [undefined, false];
  // Looked for beforehand, so that the fault follows its moment at once.
  const isGone = (): boolean => {
    worker ??= world.processes().find(({ argv }) => argv[1] === "worker")?.pid;
    return isOver || (hasEnded(child.pid) && (worker === undefined || hasEnded(worker)));
  };
  await Promise.race([moment.comes, job.detaches ? waitUntil(isGone, HUNG_MS, 15) : done]);
  isOver = true;
  // Until a command has handed over, either may be hit.
  const target = worker !== undefined && (hasEnded(child.pid) || world.chaos.random() < 0.5) ? worker : child.pid;
  const wasHit = await fault(job, target);
  const { killed, code, stdout, stderr } = await done;
  const wasKilled = killed || (target === worker && wasHit);
  world.check(wasKilled || code === 0, `it exited with ${code}: ${stderr.slice(-500)}`);
  job.hear(stdout);
  if (wasKilled) world.count("SIGKILLs");
  return fault === kill ? wasKilled : wasHit;
}

/** Strikes jobs again and again, then lets each finish, until `times` faults have hit a live process. */
export async function strikeJobs(
  chaos: Chaos,
  times: number,
  create: (world: World) => Job,
  fault: Fault,
): Promise<void> {
  await using calm = new World(chaos);
  const undisturbed = create(calm);
  calm.doing = "with no fault";
  const extent = await extentOf(calm, () => undisturbed.complete());
  await undisturbed.finish();
  for (let hits = 0; hits < times; ) {
    await using world = new World(chaos);
    const job = create(world);
    // The reach varies by job, so that start-up and the last writes are both hit.
    const reach = 0.15 + 0.85 * chaos.random();
    for (let turn = 0, command = job.command(); command && turn < FAULTS_PER_JOB && hits < times; turn++) {
      using moment = randomMoment(world, extent, reach);
      const wasHit = await strike(job, command, moment, fault);
      if ((await job.audit()) && wasHit) world.count("faults after a write");
      if (!wasHit) break;
      hits++;
      command = job.command();
    }
    await job.finish();
    const [found, expected] = [job.outcome(), undisturbed.outcome()];
    world.check(found === expected, `it came to ${found}, and with no fault to ${expected}`);
  }
}
