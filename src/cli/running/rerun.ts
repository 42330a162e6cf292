import type { Command } from "commander";
import { changedMetrics, planRerun } from "../../app/running/rerun";
import { RunReader } from "../../query/run/reader";
import { submitBatch } from "../../runner/planning/submit";
import { readRunRecord } from "../../runs/run/record";
import { isLive } from "../../runs/run/state";
import { TrialbookError } from "../../system/errors";
import { fullValue, plural, shortId } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stdout, table } from "../output";
import { homeOf, optionalProject } from "../places";
import { runInForeground } from "./foreground";
import { type SettingFlags, settingsOf, withSettingFlags } from "./settings";

export function define(command: Command): void {
  withExamples(withSettingFlags(withPlaces(command)), "trialbook rerun 01JD4R8T2M9X")
    .argument("<run>", "a run's id, or the start of it")
    .option("--quiet", "leave out the workload's output")
    .option("--json", "print only the outcome, as JSON")
    .action(async (id: string, flags: SettingFlags & { quiet?: boolean; json?: boolean }) => {
      const project = optionalProject(command);
      const home = homeOf(command, project);
      const reader = new RunReader(home);
      const found = reader.find(id);
      const original = await reader.detail(found);
      if (isLive(original.state) || original.state === "cancelled") {
        throw new TrialbookError(
          "conflict",
          `run ${shortId(found.id)} is ${original.state}`,
          "Only a run that has ended can be repeated.",
        );
      }
      const plan = planRerun(home, readRunRecord(home.runDir(found)), {
        env: process.env,
        project,
        settings: settingsOf(flags),
      });
      const shown = { quiet: flags.quiet || flags.json, resultsToStderr: flags.json };
      const { code, records } = await runInForeground(home, await submitBatch(home, plan), shown);
      process.exitCode = code;
      const [repeat] = records;
      if (!repeat) return;

      const differences = changedMetrics(original.metric_stats, repeat.metrics ?? {});
      if (flags.json)
        return printJson({
          original: found.id,
          run: repeat.run,
          state: repeat.phase,
          same: differences.length === 0,
          differences,
        });
      const count = Object.keys(original.metric_stats).length;
      if (differences.length === 0) {
        return stdout.line(
          count === 0
            ? "Neither run has metrics to compare."
            : `The metrics are the same as in ${shortId(found.id)} (${plural(count, "metric")}).`,
        );
      }
      const rows = differences.map(({ name, before, after, on_the_way }) =>
        [name, fullValue(before ?? "–"), fullValue(after ?? "–"), on_the_way ? "earlier values differ" : ""].map(
          printable,
        ),
      );
      stdout.line(`The metrics differ from those of ${shortId(found.id)}:`);
      stdout.write(table([["METRIC", "THEN", "NOW"], ...rows], "  "));
    });
}
