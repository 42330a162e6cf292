// What the commands that start a growing batch share.
import type { Command } from "commander";
import type { StartedBatch } from "../../app/running/dispatch";
import type { CommandCaller } from "../caller";
import { printStarted, runInForeground } from "../running/foreground";

export interface SteeredFlags {
  detach?: boolean;
  quiet?: boolean;
  json?: boolean;
}

export function addSteeredFlags(command: Command): Command {
  return command
    .option("--detach", "run in the background, and print the batch's id")
    .option("--quiet", "leave out the workload's output")
    .option("--json", "print the result as one object");
}

/** `start` performs the operation. In the foreground, the batch's result is printed at its end. */
export async function launchSteered(
  caller: CommandCaller,
  flags: SteeredFlags,
  start: () => Promise<StartedBatch>,
): Promise<void> {
  if (!flags.detach) caller.runBatch = (batch) => runInForeground(caller, batch, flags);
  const started = await start();
  if (flags.detach || started.on !== "local") printStarted(started, flags);
}
