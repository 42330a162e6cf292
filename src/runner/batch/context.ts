// What every run of a batch shares, worked out once.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { BatchRecord } from "../../runs/batch/record";
import type { Home } from "../../runs/home";
import { type Checkout, readManifest, sourceDir } from "../../runs/sources";
import { envFileOf, workspaceLinks } from "../../source/freeze";
import { TrialbookError } from "../../system/errors";
import { isInside } from "../../system/files";
import type { JsonObject } from "../../system/formats/json";
import type { Env } from "../../system/places";
import type { Supervisor } from "../../system/processes/supervisor";
import type { Terminal } from "../../system/processes/terminal";
import type { Secrets } from "../../system/secrets";
import { selfExecutable } from "../../system/self";
import { editableWarning } from "../process/editable";
import { fileVariables, secretsOf } from "../process/env-file";
import { baseEnvironment, withheldHint } from "../process/environment";
import { fingerprint } from "../process/fingerprint";
import { unfrozenHint } from "../process/unfrozen";
import type { Chooser } from "./chooser";
import { InputWatch } from "./inputs";
import type { RunObserver } from "./observer";

export interface BatchOptions {
  /** The caller's environment. */
  env: Env;
  observer?: RunObserver;
  /** By default, the batch's planned runs in their order. */
  chooser?: Chooser;
  /** Whether a plain run reads our stdin. */
  forwardStdin?: boolean;
  /** Whether a frozen run reads it too, in place of its params, and has no timeout: someone is at the keyboard. */
  interactive?: boolean;
  /** For a batch of one run. */
  terminal?: Terminal;
  /** The array task that this process is. */
  slurmJob?: string;
  /** Asked once a workload has exited. A scheduler may have ended it before our own signal has come. */
  endedFromOutside?: () => string | undefined;
}

export interface BatchContext extends BatchOptions {
  observer: RunObserver;
  home: Home;
  batch: BatchRecord;
  supervisor: Supervisor;
  secrets: Secrets;
  /** What a workload gets, before the variables of its own run. */
  env: Env;
  fingerprint: JsonObject;
  /** Undefined for plain runs. */
  checkout: Checkout | undefined;
  /** Recorded at the start of each run. */
  warning: string | undefined;
  /** Recorded at the end of a run whose workload failed by itself. */
  failureHint(lastWords: string | undefined, workspace: string): string | undefined;
  inputs: InputWatch;
}

export function noLongerIn(home: Home, what: string): never {
  throw new TrialbookError("damaged", `${what} is no longer in ${home.root}`, "Run the experiment again.");
}

function checkoutOf(home: Home, { source, project_dir, experiment_dir, workload }: BatchRecord): Checkout {
  const manifest = readManifest(home, source) ?? noLongerIn(home, `source ${source}`);
  const links = workspaceLinks(project_dir, workload);
  // For a script that reads the file itself.
  const [name, target] = [workload.env_file, envFileOf(project_dir, experiment_dir, workload)];
  if (name && target && ![...links.keys()].some((link) => isInside(link, name))) links.set(name, target);
  return { source, manifest, links };
}

export function batchContext(
  home: Home,
  batch: BatchRecord,
  supervisor: Supervisor,
  options: BatchOptions,
): BatchContext {
  const { env, observer = {}, forwardStdin, interactive, terminal, slurmJob, endedFromOutside } = options;
  const secrets = secretsOf(batch, env);
  const base = baseEnvironment(batch, batch.frozen, env);
  const checkout = batch.frozen ? checkoutOf(home, batch) : undefined;
  const runScript = checkout && readFileSync(join(sourceDir(home, batch.source), "files", "run.sh"), "utf8");
  return {
    home,
    batch,
    supervisor,
    secrets,
    observer,
    forwardStdin,
    interactive,
    terminal,
    slurmJob,
    endedFromOutside,
    checkout,
    warning: runScript && editableWarning(batch, runScript, base),
    failureHint: (lastWords, workspace) =>
      checkout && (unfrozenHint(batch.project_dir, workspace, lastWords) ?? withheldHint(batch, env, base, lastWords)),
    inputs: new InputWatch(batch, checkout?.manifest ?? readManifest(home, batch.source), env),
    fingerprint: secrets.maskJson(fingerprint(batch.project_dir, base, fileVariables(batch, env))),
    env: {
      ...base,
      TRIALBOOK: selfExecutable(env),
      TRIALBOOK_PROJECT_DIR: batch.project_dir,
      TRIALBOOK_EXPERIMENT_DIR: batch.experiment_dir,
    },
  };
}
