import { join, resolve } from "node:path";
import type { Command } from "commander";
import { ExperimentRuns } from "../../reports/experiment-runs";
import { plural } from "../../text/format";
import { vendorFiles } from "../../web/assets";
import { buildSnapshot } from "../../web/snapshot";
import { withExamples, withPlaces } from "../command";
import { printable, stderr, stdout } from "../output";
import { IndexedCommandCaller } from "../runs/indexed-caller";

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook build --output site")
    .option("--output <dir>", "the folder to write index.html in (default: dist, under the project's root)")
    .action(async (flags: { output?: string }) => {
      using caller = new IndexedCommandCaller(command);
      const project = caller.requireProject();
      const output = resolve(flags.output ?? join(project.root, "dist"), "index.html");
      const runs = new ExperimentRuns(caller);
      const vendor = [vendorFiles["uplot.css"], vendorFiles["uplot.js"]];
      const count = await buildSnapshot({ project, runs, vendor, output });
      stdout.line(printable(output));
      stderr.line(
        `It holds ${plural(count, "experiment")}, with notes, params and results. Read it before you share it.`,
      );
    });
}
