// Slurm's own commands, and what its queue says of our jobs.
import { TrialbookError } from "./errors";
import type { Env } from "./places";

const COMMAND_TIMEOUT_MS = 60_000;
/** A page that refreshes each second must not ask a shared controller as often. */
const LISTING_TTL_MS = 5000;
const LISTING_TIMEOUT_MS = 5000;

export const JOB_NAME_PREFIX = "trialbook-";

export function requireSlurm(program: string, env: Env): string {
  const path = Bun.which(program, { PATH: env.PATH });
  if (path) return path;
  throw new TrialbookError(
    "not_found",
    `${program}: command not found`,
    "Run this on a login node, with Slurm's commands on PATH.",
  );
}

/** What the command printed. If it fails, the error holds Slurm's own message. */
export function slurm(
  [program, ...args]: [string, ...string[]],
  env: Env,
  input = "",
  timeout = COMMAND_TIMEOUT_MS,
): string {
  const result = Bun.spawnSync([requireSlurm(program, env), ...args], { env, stdin: Buffer.from(input), timeout });
  if (result.success) return result.stdout.toString();
  const message = result.stderr.toString().trim().replaceAll("\n", "; ") || `${program} gave no answer`;
  throw new TrialbookError("io", message, "That is Slurm's own message.");
}

export interface TaskState {
  /** Such as PENDING, RUNNING or TIMEOUT. */
  state: string;
  reason: string | undefined;
}

const ENDED = /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT)/;

export function isActive(task: TaskState | undefined): boolean {
  return task !== undefined && !ENDED.test(task.state);
}

/** Tasks by id, such as `1234_7`. Ended ones stay for a few minutes. "absent": this machine has no Slurm. */
export type Listing = ReadonlyMap<string, TaskState> | "absent" | "silent";

const listings = new Map<number, { at: number; listing: Listing }>();

/** The variables by which a user narrows or reformats squeue would hide tasks. */
function withoutSqueueDefaults(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^(SQUEUE|SCANCEL)_/.test(name)));
}

function askQueue(uid: number): Listing {
  if (!Bun.which("squeue")) return "absent";
  try {
    const flags = ["--noheader", "--all", "--array", "--states=all", `--user=${uid}`, "--format=%j|%F_%K|%T|%r"];
    const lines = slurm(["squeue", ...flags], withoutSqueueDefaults(process.env), "", LISTING_TIMEOUT_MS).split("\n");
    const rows = lines.filter((line) => line.startsWith(JOB_NAME_PREFIX)).map((line) => line.split("|"));
    return new Map(
      rows.map(([, id = "", state = "", reason]) => [id, { state, reason: reason === "None" ? undefined : reason }]),
    );
  } catch (error) {
    if (error instanceof TrialbookError) return "silent";
    throw error;
  }
}

/** That user's tasks, as of a few seconds ago at most, and never from before `notBefore`. */
export function queueListing(uid: number, notBefore: number): Listing {
  const known = listings.get(uid);
  if (known && known.at >= Math.min(notBefore, Date.now()) && Date.now() - known.at < LISTING_TTL_MS)
    return known.listing;
  const listing = askQueue(uid);
  listings.set(uid, { at: Date.now(), listing });
  return listing;
}

/**
 * Takes jobs or tasks out of the queue. With `onlyPending`, those that run are left to stop by themselves.
 * That is for whole arrays only: given one task with that filter, scancel cancels all of its array that is pending.
 */
export function cancelJobs(ids: readonly string[], env: Env, onlyPending: boolean): void {
  listings.clear();
  if (ids.length > 0)
    slurm(["scancel", "--quiet", ...(onlyPending ? ["--state=PENDING"] : []), ...ids], withoutSqueueDefaults(env));
}
