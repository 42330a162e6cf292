// Variables that are kept in a file such as .env.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import prettyBytes from "pretty-bytes";
import type { BatchTemplate } from "../../runs/batch/record";
import { envFileOf } from "../../source/freeze";
import { errno, TrialbookError } from "../../system/errors";
import type { Env } from "../../system/places";
import { Secrets } from "../../system/secrets";

const MAX_ENV_FILE_BYTES = 100_000;

export type Placed = Pick<BatchTemplate, "project_dir" | "experiment_dir" | "workload">;

function readEnvFile(path: string): Env {
  const refuse = (flaw: string, hint: string): Error => new TrialbookError("invalid", `${path} ${flaw}`, hint);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw refuse("is not a file", "Write it, or take env_file out of workload.yaml.");
  if (stats.size > MAX_ENV_FILE_BYTES)
    throw refuse(`is over the limit of ${prettyBytes(MAX_ENV_FILE_BYTES)}`, "Keep long values in files of their own.");
  const text = new TextDecoder().decode(readFileSync(path));
  if (text.includes("\0")) throw refuse("is not UTF-8 text", "Save it as UTF-8, not UTF-16.");
  // As in a shell, a # inside a word starts no comment. `parseEnv` would cut the value there, so it is hidden as a NUL.
  const entries = Object.entries(parseEnv(text.replace(/(?<=[^\s"'`])#/g, "\0")));
  return Object.fromEntries(entries.map(([name, value]) => [name, value?.replaceAll("\0", "#")]));
}

/** What the workload's `env_file` sets. As with dotenv, the caller's own value wins, and `${NAME}` is expanded. */
export function fileVariables({ project_dir, experiment_dir, workload }: Placed, env: Env): Env {
  const path = envFileOf(project_dir, experiment_dir, workload);
  const set: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(path ? readEnvFile(path) : {})) {
    const expand = (_: string, other: string, otherwise = ""): string => env[other] ?? set[other] ?? otherwise;
    set[name] = env[name] ?? value.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, expand);
  }
  return set;
}

/** What a script would get by loading a .env itself, by the file's path. */
export function nearbyEnvFiles({ project_dir, experiment_dir }: Placed): Map<string, Env> {
  const folders = new Set([experiment_dir, project_dir]);
  const paths = [...folders].flatMap((folder) => [".env", ".env.local"].map((name) => join(folder, name)));
  return new Map(
    paths.flatMap((path) => {
      try {
        return statSync(path, { throwIfNoEntry: false }) ? [[path, readEnvFile(path)] as const] : [];
      } catch (error) {
        // It may be a virtual environment, or another user's.
        if (error instanceof TrialbookError || errno(error)) return [];
        throw error;
      }
    }),
  );
}

/** All that the workload may get from a file, or load itself. */
export function variablesOfFiles(placed: Placed, env: Env): Env[] {
  const declared = envFileOf(placed.project_dir, placed.experiment_dir, placed.workload);
  return [...nearbyEnvFiles(placed).values(), declared ? readEnvFile(declared) : {}, fileVariables(placed, env)];
}

export function secretsOf(placed: Placed, env: Env): Secrets {
  return new Secrets([...variablesOfFiles(placed, env), env], placed.workload.secrets);
}
