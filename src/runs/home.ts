// The run store's layout.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { TrialbookError } from "../system/errors";
import { ifPresent } from "../system/files";
import { dataDir, type Env } from "../system/places";
import { shareUnder } from "../system/sharing";

/** Where one run's folder is. */
export interface RunRef {
  id: string;
  condition: string;
}

export const ULID = /^[0-9A-HJKMNP-TV-Z]{26}$/;
export const CONDITION_ID = /^[0-9a-f]{64}$/;

/** A run and a batch are their maker's. The rest of a home is named by its content, and any member may come to need it. */
const PERSONAL = /^(runs\/[^/]+|batches)\//;

export class Home {
  readonly conditions: string;
  readonly runs: string;
  readonly batches: string;
  readonly sources: string;
  readonly checkpoints: string;
  readonly changes: string;

  constructor(readonly root: string) {
    this.conditions = join(root, "conditions");
    this.runs = join(root, "runs");
    this.batches = join(root, "batches");
    this.sources = join(root, "sources");
    this.checkpoints = join(root, "checkpoints");
    this.changes = join(root, "changes");
    shareUnder(root, PERSONAL);
  }

  runDir({ condition, id }: RunRef): string {
    return `${this.runs}/${condition}/${id}`;
  }

  batchDir(id: string): string {
    return `${this.batches}/${id}`;
  }
}

/** The flag, then $ADB_HOME, then the project's setting (asked for only if needed), then the default. */
export function chooseHome(flag: string | undefined, env: Env, fromProject: () => string | undefined): Home {
  const root = resolve(flag || env.ADB_HOME || fromProject() || join(dataDir(env), "adb"));
  if (!ifPresent(() => statSync(root))?.isFile()) return new Home(root);
  throw new TrialbookError("usage", `the home ${root} is a file`, "Give --home or $ADB_HOME a folder.");
}
