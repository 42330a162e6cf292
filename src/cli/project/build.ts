import { join, resolve } from "node:path";
import type { Command } from "commander";
import { ExperimentRuns } from "../../reports/experiment-runs";
import { clip, plural } from "../../text/format";
import { vendorFiles } from "../../web/assets";
import { buildSnapshot } from "../../web/snapshot";
import { withExamples, withPlaces } from "../command";
import { printable, stderr, stdout } from "../output";
import { IndexedCommandCaller } from "../runs/indexed-caller";

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook build --output site")
    .option("--output <dir>", "the folder to write index.html in (default: dist, under the project's root)")
    .option("--no-custom-keys", "leave out the keys that you added to each experiment.yaml")
    .action(async (flags: { output?: string; customKeys: boolean }) => {
      using caller = new IndexedCommandCaller(command);
      const project = caller.requireProject();
      const output = resolve(flags.output ?? join(project.root, "dist"), "index.html");
      const runs = new ExperimentRuns(caller);
      const vendor = [vendorFiles["uplot.css"], vendorFiles["uplot.js"]];
      const held = await buildSnapshot({ project, runs, vendor, output, customKeys: flags.customKeys });
      stdout.line(printable(output));
      stderr.line(
        `It holds ${plural(held.experiments, "experiment")}, with notes, params and results. Read it before you share it.`,
      );
      if (held.customKeys.length === 0) return;
      const keys = printable(clip(held.customKeys.join(", "), 300));
      stderr.line(`It includes custom keys of experiment.yaml: ${keys}. To leave them out, add --no-custom-keys.`);
    });
}
