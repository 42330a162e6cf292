import type { Command } from "commander";
import { initProject } from "../../catalog/project/project";
import { withExamples } from "../command";
import { printable, stderr, stdout } from "../output";

export function define(command: Command): void {
  withExamples(command, "trialbook init")
    .option("--remote-url <url>", "where the experiments folder is published; each experiment links there")
    .action(({ remoteUrl }: { remoteUrl?: string }) => {
      const { project, created } = initProject(process.cwd(), remoteUrl);
      stdout.line(`${created ? "Made a project in" : "Already a project:"} ${printable(project.root)}`);
      stderr.line("Next: trialbook new baseline");
    });
}
