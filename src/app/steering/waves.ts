// A growing batch on Slurm. Its runs go in waves, each a job array, and after each a short job chooses the next.
import { InputWatch, obstacleOf } from "../../runner/batch/inputs";
import { runFinishCommand } from "../../runner/batch/on-finish";
import { costCapReason } from "../../runner/batch/runner";
import { sendWave } from "../../runner/slurm/submit";
import { addBatchNote, type BatchRecord, batchStopRequests, markBatchEnded, slurmTasks } from "../../runs/batch/record";
import { batchStatus } from "../../runs/batch/status";
import type { Home } from "../../runs/home";
import { readManifest } from "../../runs/sources";
import { messageOf } from "../../system/errors";
import type { Env } from "../../system/places";
import { Helm } from "./helm";

/** Why no further wave should go, though the strategy has not ended. */
function obstacle(home: Home, batch: BatchRecord, env: Env): string | undefined {
  const { runs, cost_usd } = batchStatus(home, batch);
  const capped = costCapReason(batch.settings, (batch.settings.spent_usd ?? 0) + cost_usd);
  const last = runs.slice(slurmTasks(home, batch)?.arrays.at(-1)?.first ?? runs.length);
  // A run that started has a folder, and so a state of its own.
  const isStillborn = last.length > 0 && last.every(({ state }) => state === "cancelled" || state === "queued");
  const codes = [batch, ...(batch.sides ?? []).map((side) => ({ ...batch, ...side }))];
  const changed = obstacleOf(codes.map((code) => new InputWatch(code, readManifest(home, code.source), env)));
  return capped ?? changed ?? (isStillborn ? `no run of the last wave started (${last[0]?.reason})` : undefined);
}

/** Whether a wave went. */
async function sendNext(home: Home, batch: BatchRecord, env: Env): Promise<boolean> {
  if (batchStopRequests(home, batch.id).all) return false;
  const reason = obstacle(home, batch, env);
  if (reason) addBatchNote(home, batch.id, reason);
  const sent = slurmTasks(home, batch)?.size ?? 0;
  if (!reason && sent === batch.runs.length) await (await Helm.of(home, batch)).advance("wave");
  if (reason || sent === batch.runs.length) return false;
  await sendWave(home, batch, env);
  return true;
}

/** Call at launch, and then whenever all of the batch's tasks have ended. */
export async function steerOnSlurm(
  home: Home,
  batch: BatchRecord,
  env: Env,
  print: (output: string | Uint8Array) => void,
): Promise<void> {
  const isLaunch = slurmTasks(home, batch) === undefined;
  try {
    if (await sendNext(home, batch, env)) return;
  } catch (error) {
    if (isLaunch) throw error;
    addBatchNote(home, batch.id, `the next runs could not be queued: ${messageOf(error)}`);
  }
  markBatchEnded(home, batch.id);
  await runFinishCommand(home, batch.id, env, print);
}
