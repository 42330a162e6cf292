import type { Command } from "commander";
import { quote } from "shlex";
import { exportHome } from "../../app/exporting/export";
import { perform } from "../../app/operation";
import { listed, plural } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { addFlags } from "../flags";
import { printable, printJson, stderr, stdout } from "../output";
import { IndexedCommandCaller } from "./indexed-caller";

export function define(command: Command): void {
  const input = addFlags(command, exportHome.input, { where: "--where <filter>" });
  withExamples(withPlaces(command), `trialbook export --where "state = 'completed'" ../for-review`)
    .argument("<dir>", exportHome.input.shape.dir.description)
    .option("--json", "print what was exported and left out, as JSON")
    .action(async (target: string, { json }: { json?: boolean }) => {
      using caller = new IndexedCommandCaller(command);
      const reply = await perform(exportHome, caller, { dir: target, ...input() });
      if (json) return printJson(reply);
      const { dir, runs, masked, left_out } = reply;
      for (const [reason, group] of Map.groupBy(left_out, (one) => one.reason)) {
        const paths = group.map(({ path }) => path.replace(/\b([0-9a-f]{12})[0-9a-f]{52}\b/, "$1…"));
        stderr.line(printable(`Left out, since ${reason}: ${listed(paths)}`));
      }
      if (masked > 0) stderr.line(`Masked a secret in ${plural(masked, "place")}.`);
      stdout.line(`Exported ${plural(runs, "run")}. To view: trialbook serve --home ${printable(quote(dir))}`);
    });
}
