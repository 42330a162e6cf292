import type { Command } from "commander";
import { batchStatus } from "../../runs/batch/status";
import { findRunOrBatch } from "../../runs/find";
import { isLive } from "../../runs/run/state";
import { currentState, stopBatch, stopRun } from "../../runs/upkeep/stop";
import { waitUntil } from "../../system/wait";
import { shortId } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { printJson, stdout } from "../output";
import { homeOf } from "../places";

/** Longer than the default grace period, so the answer is usually the final state. */
const WAIT_MS = 15_000;

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook stop 01JD4R8T2M9X")
    .argument("<id>", "a run or a batch; the start of an id is enough")
    .option("--json", "print the reply as JSON")
    .action(async (id: string, flags: { json?: boolean }) => {
      const home = homeOf(command);
      const found = findRunOrBatch(home, id);
      const stateNow = (): string =>
        "run" in found ? currentState(home, found.run) : batchStatus(home, found.batch).state;
      const reply = "run" in found ? stopRun(home, found.run) : stopBatch(home, found.batch);
      const ended = await waitUntil(() => !isLive(stateNow()), WAIT_MS, 50);
      const name = `${"run" in found ? "Run" : "Batch"} ${shortId(reply.id)}`;
      if (flags.json) printJson({ ...reply, state: stateNow() });
      else if (!reply.requested) stdout.line(`${name} had already stopped: ${reply.state}`);
      else stdout.line(ended ? `${name} stopped: ${stateNow()}` : `${name} was asked to stop, and has not ended yet`);
    });
}
