// The detached half of `run --detach`, and of a batch that the server starts.

import type { Command } from "commander";
import { BatchRunner } from "../../runner/batch/runner";
import { findBatch } from "../../runs/find";
import { TrialbookError } from "../../system/errors";
import { takeOver } from "../../system/ownership/detach";
import { CommandCaller } from "../caller";
import { withPlaces } from "../command";
import { chooserOf, finishBatch, stopOnSignals } from "./foreground";

export function define(command: Command): void {
  withPlaces(command).action(() =>
    takeOver(async (id, holding) => {
      const { home, env } = new CommandCaller(command);
      const batch = findBatch(home, String(id));
      if (batch.owner.pid !== process.pid)
        throw new TrialbookError("conflict", "that batch belongs to another process");
      const runner = new BatchRunner(home, batch, { env, chooser: await chooserOf(home, batch) });
      stopOnSignals(runner);
      holding();
      await runner.run();
      await finishBatch(home, batch.id);
    }),
  );
}
