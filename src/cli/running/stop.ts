import type { Command } from "commander";
import { perform } from "../../app/operation";
import { stopWork } from "../../app/running/batch";
import { isLive } from "../../runs/run/state";
import { shortId } from "../../text/format";
import { CommandCaller } from "../caller";
import { withExamples, withPlaces } from "../command";
import { printJson, stdout } from "../output";

/** Longer than the default grace period, so the answer is usually the final state. */
const WAIT_S = 15;

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook stop 01JD4R8T2M9X")
    .argument("<id>", stopWork.input.shape.id.description)
    .option("--json", "print the reply as JSON")
    .action(async (id: string, flags: { json?: boolean }) => {
      const reply = await perform(stopWork, new CommandCaller(command), { id, wait_s: WAIT_S });
      const { kind, requested, state } = reply;
      const name = `${kind === "run" ? "Run" : "Batch"} ${shortId(reply.id)}`;
      if (flags.json) printJson(reply);
      else if (!requested) stdout.line(`${name} had already stopped: ${state}`);
      else
        stdout.line(isLive(state) ? `${name} was asked to stop, and has not ended yet` : `${name} stopped: ${state}`);
    });
}
