// Each scenario: a fault, the job that it is done to, and how many times.
import { crowd } from "./faults/crowd";
import { fillDisk, freezeHome } from "./faults/disks";
import { corruptIndex } from "./faults/index";
import { kill, pause, strikeJobs } from "./faults/kills";
import { killServers } from "./faults/server";
import { ImportJob } from "./jobs/import";
import type { Job } from "./jobs/job";
import { ProblemJob } from "./jobs/problem";
import { RecordJob } from "./jobs/record";
import { SteeredJob } from "./jobs/steered";
import { SweepJob } from "./jobs/sweep";
import { TreeJob } from "./jobs/tree";
import type { Chaos, World } from "./world";

export interface Scenario {
  times: [full: number, short: number];
  run(chaos: Chaos, times: number): Promise<void>;
  /** It needs a mount namespace. */
  mounts?: boolean;
}

type Maker = (world: World) => Job;

const sweep: Maker = (world) => new SweepJob(world);
const race: Maker = (world) => new SteeredJob(world, "race");
const tuning: Maker = (world) => new SteeredJob(world, "tuning");
const importing: Maker = (world) => new ImportJob(world);
const recording: Maker = (world) => new RecordJob(world);
const inFiles: Maker = (world) => new ProblemJob(world, "files");
const inSqlite: Maker = (world) => new ProblemJob(world, "sqlite");
const tree: Maker = (world) => new TreeJob(world, "files");

function killing(create: Maker, ...times: Scenario["times"]): Scenario {
  return { times, run: (chaos, count) => strikeJobs(chaos, count, create, kill) };
}

function pausing(create: Maker, ...times: Scenario["times"]): Scenario {
  return { times, run: (chaos, count) => strikeJobs(chaos, count, create, pause) };
}

function filling(create: Maker, ...times: Scenario["times"]): Scenario {
  return { times, run: (chaos, count) => fillDisk(chaos, count, create), mounts: true };
}

/** The slowest come first, so that the lanes end together. */
export const SCENARIOS: Record<string, Scenario> = {
  "kill-tree": killing(tree, 80, 5),
  "kill-tuning": killing(tuning, 80, 5),
  "kill-tuning-detached": killing((world) => new SteeredJob(world, "tuning", true), 60, 4),
  "kill-race": killing(race, 80, 5),
  "kill-race-detached": killing((world) => new SteeredJob(world, "race", true), 60, 4),
  "kill-runner": killing(sweep, 140, 10),
  "kill-detached": killing((world) => new SweepJob(world, true), 80, 6),
  "kill-engine-files": killing(inFiles, 80, 6),
  "kill-engine-sqlite": killing(inSqlite, 80, 6),
  "kill-import": killing(importing, 100, 6),
  "kill-record": killing(recording, 100, 6),
  "kill-server": { times: [60, 4], run: killServers },
  "pause-runner": pausing(sweep, 30, 3),
  "pause-race": pausing(race, 20, 2),
  "pause-engine-files": pausing(inFiles, 20, 2),
  // A reader may wait half a minute for it.
  "pause-engine-sqlite": pausing(inSqlite, 10, 0),
  "full-disk-runner": filling(sweep, 20, 3),
  "full-disk-race": filling(race, 10, 1),
  "full-disk-import": filling(importing, 10, 1),
  "full-disk-record": filling(recording, 10, 1),
  "full-disk-files": filling(inFiles, 10, 2),
  "full-disk-sqlite": filling(inSqlite, 10, 2),
  "read-only-home": { times: [4, 2], run: freezeHome, mounts: true },
  "corrupt-index": { times: [40, 6], run: corruptIndex },
  "many-writers": { times: [4, 2], run: crowd },
};
