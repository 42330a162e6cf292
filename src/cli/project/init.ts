import type { Command } from "commander";
import { init } from "../../app/catalog/operations";
import { perform } from "../../app/operation";
import { CommandCaller } from "../caller";
import { withExamples } from "../command";
import { addFlags } from "../flags";
import { printable, stderr, stdout } from "../output";

export function define(command: Command): void {
  const input = addFlags(command, init.input, { remote_url: "--remote-url <url>", agents: "--agents" });
  withExamples(command, "trialbook init").action(async () => {
    const { root, created, guide } = await perform(init, new CommandCaller(command), input());
    stdout.line(`${created ? "Made a project in" : "Already a project:"} ${printable(root)}`);
    if (guide) stdout.line(`The guide for agents is ${guide.added ? "now" : "already"} in ${printable(guide.path)}`);
    stderr.line("Next: trialbook new baseline");
  });
}
