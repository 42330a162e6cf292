// The detached half of `run --detach` and of a launch from the server.
import type { Command } from "commander";
import { BatchRunner } from "../../runner/batch/runner";
import { findBatch } from "../../runs/find";
import { withPlaces } from "../command";
import { homeOf } from "../places";
import { stopOnSignals } from "./foreground";

export function define(command: Command): void {
  withPlaces(command).action(async () => {
    const home = homeOf(command);
    const batch = findBatch(home, await Bun.stdin.text());
    if (batch.owner.pid !== process.pid) command.error("error: that batch belongs to another process");
    const runner = new BatchRunner(home, batch, { env: process.env });
    stopOnSignals(runner);
    await runner.run();
  });
}
