// Where this user's files live, by the XDG conventions.
import { homedir, hostname } from "node:os";
import { join } from "node:path";

export type Env = Readonly<Record<string, string | undefined>>;

export function userHome(env: Env): string {
  return env.HOME || homedir();
}

/** This machine's name, safe as a file name. */
export function hostKey(): string {
  return hostname().replace(/[^\w.-]/g, "_");
}

/** Disposable files. Kept apart by host, since one cache folder may be mounted on many. */
export function cacheDir(env: Env): string {
  return join(env.XDG_CACHE_HOME || join(userHome(env), ".cache"), "trialbook", hostKey());
}

export function configDir(env: Env): string {
  return join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "trialbook");
}

export function dataDir(env: Env): string {
  return env.XDG_DATA_HOME || join(userHome(env), ".local", "share");
}
