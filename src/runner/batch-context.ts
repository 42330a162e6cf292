// What every run of a batch shares, worked out once.
import type { BatchRecord } from "../runs/batches";
import type { Home } from "../runs/home";
import { type Checkout, readManifest } from "../runs/sources";
import { TrialbookError } from "../system/errors";
import type { JsonObject } from "../system/json";
import type { Env } from "../system/places";
import { Secrets } from "../system/secrets";
import { selfExecutable } from "../system/self";
import type { Supervisor } from "../system/supervisor";
import { baseEnvironment } from "./environment";
import { fingerprint } from "./fingerprint";
import { workspaceLinks } from "./freeze";
import type { RunObserver } from "./observer";

export interface BatchOptions {
  /** The caller's environment. */
  env: Env;
  observer?: RunObserver;
  /** Whether a plain run reads our stdin. */
  forwardStdin?: boolean;
}

export interface BatchContext extends Required<BatchOptions> {
  home: Home;
  batch: BatchRecord;
  supervisor: Supervisor;
  secrets: Secrets;
  /** What a workload gets, before the variables of its own run. */
  env: Env;
  fingerprint: JsonObject;
  /** Undefined for plain runs. */
  checkout: Checkout | undefined;
}

export function noLongerIn(home: Home, what: string): never {
  throw new TrialbookError("damaged", `${what} is no longer in ${home.root}`, "Launch the experiment again.");
}

function checkoutOf(home: Home, { source, project_dir, workload }: BatchRecord): Checkout {
  const manifest = readManifest(home, source) ?? noLongerIn(home, `source ${source}`);
  return { source, manifest, links: workspaceLinks(project_dir, workload) };
}

export function batchContext(
  home: Home,
  batch: BatchRecord,
  supervisor: Supervisor,
  options: BatchOptions,
): BatchContext {
  const { env, observer = {}, forwardStdin = false } = options;
  const secrets = new Secrets(env, batch.workload.secrets);
  const base = baseEnvironment(batch.workload, batch.frozen, env);
  return {
    home,
    batch,
    supervisor,
    secrets,
    observer,
    forwardStdin,
    checkout: batch.frozen ? checkoutOf(home, batch) : undefined,
    fingerprint: secrets.maskJson(fingerprint(batch.project_dir, base)),
    env: {
      ...base,
      TRIALBOOK: selfExecutable(env),
      TRIALBOOK_PROJECT_DIR: batch.project_dir,
      TRIALBOOK_EXPERIMENT_DIR: batch.experiment_dir,
    },
  };
}
