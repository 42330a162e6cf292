// `run --resume all`.
import { perform } from "../../app/operation";
import { resumeAllBatches } from "../../app/running/resume-all";
import { plural, shortId } from "../../text/format";
import type { CommandCaller } from "../caller";
import { printJson, stderr, stdout } from "../output";

export async function resumeAll(caller: CommandCaller, input: Record<string, unknown>, json = false): Promise<void> {
  const reply = await perform(resumeAllBatches, caller, input);
  const { resumed, refused } = reply;
  if (refused.length > 0) process.exitCode = 1;
  if (json) return printJson(reply);
  for (const { from, batch, experiment, runs } of resumed) {
    const what = `batch ${shortId(from)} of ${experiment}, with ${plural(runs, "run")} to make up`;
    stdout.line(batch ? `Resumed ${what}, as ${shortId(batch)}` : `Would resume ${what}`);
  }
  for (const { batch, message, hint } of refused)
    stderr.line(`Batch ${shortId(batch)} was not resumed: ${message}. ${hint ?? ""}`.trimEnd());
  if (refused.length > 0) stderr.line('To give one up, use "trialbook stop BATCH".');
  else if (resumed.length === 0) stdout.line("Nothing to do: no batch was cut off.");
}
