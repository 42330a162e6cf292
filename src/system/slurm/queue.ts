// What Slurm's queue says of our jobs. A command waits for squeue where it stands; a server must not, and asks beside its work.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Env } from "../places";
import { settlesWithin } from "../wait";
import { JOB_NAME_PREFIX, slurm } from "./commands";

/** A page that refreshes each second must not ask a shared controller as often. */
const LISTING_TTL_MS = 5000;
const LISTING_TIMEOUT_MS = 5000;
/** A listing up to this old serves a page that would otherwise wait over BRIEF_WAIT_MS for the next. */
const RECENT_MS = 30_000;
const BRIEF_WAIT_MS = 250;

export interface TaskState {
  name: string;
  /** Such as PENDING, RUNNING or TIMEOUT. */
  state: string;
  reason: string | undefined;
}

const ENDED = /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT)/;

export function isActive(task: TaskState | undefined): boolean {
  return task !== undefined && !ENDED.test(task.state);
}

/** Tasks by id, such as `1234_7`. Ended ones stay for a few minutes. "absent": this machine has no Slurm. */
export type QueueListing = ReadonlyMap<string, TaskState> | "absent" | "silent";

/** The variables by which a user narrows or reformats squeue would hide tasks. */
function withoutSqueueDefaults(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(SQUEUE|SCANCEL)_/.test(name)));
}

/** Whose jobs, and where. `cluster` is set if sbatch sent them to another than its own. */
export interface Queue {
  uid: number;
  cluster?: string;
}

const keyOf = ({ uid, cluster = "" }: Queue): string => `${uid} ${cluster}`;

export const clusterFlags = (cluster: string | undefined): string[] => (cluster ? [`--clusters=${cluster}`] : []);

const squeue = ({ uid, cluster }: Queue): [string, ...string[]] => [
  "squeue",
  ...clusterFlags(cluster),
  "--noheader",
  "--all",
  "--array",
  "--states=all",
  `--user=${uid}`,
  "--format=%j|%F_%K|%T|%r",
];

const listings = new Map<string, { askedAt: number; answeredAt: number; listing: QueueListing }>();
const asking = new Map<string, Promise<unknown>>();

/** `printed` is undefined if squeue failed. */
function remember(queue: Queue, askedAt: number, printed: string | undefined): QueueListing {
  const rows = printed
    ?.split("\n")
    .filter((line) => line.startsWith(JOB_NAME_PREFIX))
    .map((line) => line.split("|"));
  const listing = rows
    ? new Map(
        rows.map(([name = "", id = "", state = "", reason]) => [
          id,
          { name, state, reason: reason === "None" ? undefined : reason },
        ]),
      )
    : "silent";
  listings.set(keyOf(queue), { askedAt, answeredAt: Date.now(), listing });
  return listing;
}

function askNow(queue: Queue): QueueListing {
  const askedAt = Date.now();
  const result = Bun.spawnSync(squeue(queue), { env: withoutSqueueDefaults(process.env), timeout: LISTING_TIMEOUT_MS });
  return remember(queue, askedAt, result.success ? result.stdout.toString() : undefined);
}

async function askBeside(queue: Queue): Promise<void> {
  const askedAt = Date.now();
  const answer = slurm(squeue(queue), withoutSqueueDefaults(process.env), "", LISTING_TIMEOUT_MS);
  remember(queue, askedAt, await answer.catch(() => undefined));
  asking.delete(keyOf(queue));
}

/** Set where squeue must not block: the answers that work went on without, and whether a recent one stood in for each. */
const missed = new AsyncLocalStorage<Map<Promise<unknown>, boolean>>();

/** That user's tasks, as of a few seconds ago at most, and never from before `notBefore`. */
export function queueListing(queue: Queue, notBefore: number): QueueListing {
  const known = listings.get(keyOf(queue));
  const age =
    known && known.askedAt >= Math.min(notBefore, Date.now())
      ? Date.now() - known.answeredAt
      : Number.POSITIVE_INFINITY;
  if (known && age < LISTING_TTL_MS) return known.listing;
  if (!Bun.which("squeue")) return "absent";
  const answers = missed.getStore();
  if (!answers) return askNow(queue);
  answers.set(
    asking.getOrInsertComputed(keyOf(queue), () => askBeside(queue)),
    age < RECENT_MS,
  );
  return known && age < RECENT_MS ? known.listing : "silent";
}

/** Within `work`, and all that it starts, a listing that is not at hand reads as a controller that does not answer. */
export function withoutBlockingOnSlurm<T>(work: () => T): T {
  return missed.run(new Map(), work);
}

/**
 * Calls `read`, which must change nothing, and calls it again once any listing that it lacked has come. After a brief wait
 * it goes on with what `accept` allows: a recent listing, or, for a page that will ask again, none at all.
 */
export async function readWithSlurm<T>(read: () => T | Promise<T>, accept?: "recent" | "none"): Promise<T> {
  const answers = new Map<Promise<unknown>, boolean>();
  const first = await missed.run(answers, read);
  if (answers.size === 0) return first;
  await Promise.all(
    Array.from(answers, ([answer, recent]) =>
      accept === "none" || (recent && accept) ? settlesWithin(answer, BRIEF_WAIT_MS) : answer,
    ),
  );
  return withoutBlockingOnSlurm(read);
}

/**
 * Takes jobs or tasks out of the queue. With `onlyPending`, those that run are left to stop by themselves.
 * That is for whole arrays only: given one task with that filter, scancel cancels all of its array that is pending.
 */
export async function cancelJobs(
  ids: readonly string[],
  cluster: string | undefined,
  env: Env,
  onlyPending: boolean,
): Promise<void> {
  if (ids.length === 0) return;
  const filters = [...clusterFlags(cluster), ...(onlyPending ? ["--state=PENDING"] : [])];
  await slurm(["scancel", "--quiet", ...filters, ...ids], withoutSqueueDefaults(env));
  listings.clear();
}
