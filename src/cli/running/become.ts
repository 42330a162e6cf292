// The first moment of a job that shares our terminal.
import type { Command } from "commander";
import { become } from "../../system/processes/terminal";

export function define(command: Command): void {
  command
    .argument("<command...>")
    .option("--leader", "lead a new process group")
    .passThroughOptions()
    .action((words: string[], { leader = false }: { leader?: boolean }) => become(words, leader));
}
