// A Slurm job's side of an evaluation.
import { TrialbookError } from "../../system/errors";
import { readRecord, writeRecord } from "../../system/files";
import type { Env } from "../../system/places";
import { Supervisor } from "../../system/processes/supervisor";
import { type Errand, type ErrandAnswer, errandFile } from "../placing/errands";
import { openSandbox } from "../sandbox/sandbox";
import { loadSearchConfig } from "../settings/config";
import { openBare } from "./subjects";

async function answerTo(errand: Errand, env: Env, signal: AbortSignal): Promise<ErrandAnswer> {
  try {
    const config = loadSearchConfig(errand.root);
    const confine = errand.sandbox ? openSandbox(config, env) : undefined;
    using supervisor = new Supervisor();
    using subject = await openBare(config, errand.search, { env, confine, signal });
    return { result: await subject[errand.step]({ ...errand.request, supervisor, signal }) };
  } catch (error) {
    if (!(error instanceof TrialbookError)) throw error;
    return { error: { code: error.code, message: `on a node, ${error.message}`, hint: error.hint } };
  }
}

/** A job that Slurm ends leaves no answer: its state says why, and one that is requeued begins again. */
export async function runErrand(dir: string, env: Env, signal: AbortSignal): Promise<void> {
  const errand = readRecord(errandFile(dir, "order")) as Errand | undefined;
  if (!errand) throw new TrialbookError("not_found", `${dir} holds no evaluation to run`);
  writeRecord(errandFile(dir, "started"), {});
  const answer = await answerTo(errand, env, signal);
  signal.throwIfAborted();
  writeRecord(errandFile(dir, "answer"), answer);
}
