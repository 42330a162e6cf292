// The command line. Only the file of the command that is named gets loaded.
import { Command, CommanderError } from "commander";
import { CommandFailure, toTrialbookError } from "../system/errors";
import { VERSION } from "../system/self";
import type { CommandEntry } from "./command";
import { compareCommands } from "./compare/commands";
import { flushOutput, printable, stderr, stdout } from "./output";
import { problemCommands } from "./problems/commands";
import { projectCommands } from "./project/commands";
import { runningCommands } from "./running/commands";
import { runCommands } from "./runs/commands";
import { searchCommands } from "./search/commands";
import { serverCommands } from "./server/commands";

const groups: Record<string, CommandEntry[]> = {
  "Write down an idea:": projectCommands,
  "Run it:": runningCommands,
  "Read the runs:": runCommands,
  "Get a verdict:": compareCommands,
  "Let agents climb:": [...problemCommands, ...searchCommands],
  "And:": [
    ...serverCommands,
    { name: "completion", summary: "Print a shell's completion script", load: () => import("./completion") },
  ],
};

/** With the whole definition of the command that `args` name, and only the summaries of the others. */
export async function createProgram(args: string[]): Promise<Command> {
  const program = new Command("trialbook")
    .description("A lab notebook that runs things.")
    .version(VERSION)
    .option("--home <dir>", "the run store")
    .option("--project <dir>", "the project's root")
    .enablePositionalOptions()
    .helpCommand(false)
    .exitOverride()
    .showHelpAfterError("(--help lists what is accepted)")
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .addHelpText("after", "\nTo see it at work: trialbook demo\nFor a command's flags: trialbook COMMAND --help");
  for (const [heading, entries] of Object.entries(groups)) {
    for (const { name, summary, hidden } of entries)
      program.command(name, { hidden }).summary(summary).helpGroup(heading);
  }
  const [named] = program.parseOptions(args).operands;
  const command = program.commands.find((candidate) => candidate.name() === named);
  const entry = Object.values(groups)
    .flat()
    .find(({ name }) => name === named);
  if (command && entry) (await entry.load()).define(command.description(entry.summary), createProgram);
  return program;
}

/** Returns the exit code: 2 for a usage error and 1 for any other failure, unless the command set its own. */
export async function main(args: string[]): Promise<number> {
  try {
    const words = args[0] === "help" ? [...args.slice(1), "--help"] : args;
    await (await createProgram(words)).parseAsync(words, { from: "user" });
    return Number(process.exitCode ?? 0);
  } catch (thrown) {
    if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? 0 : 2;
    const { code, message, hint, cause } = toTrialbookError(thrown);
    const lines = thrown instanceof CommandFailure ? message.split("\n") : [message];
    stderr.write(`error: ${lines.map(printable).join("\n  ")}\n${hint ? `${printable(hint)}\n` : ""}`);
    if (code === "internal" && cause instanceof Error) stderr.write(`${cause.stack}\n`);
    return code === "usage" ? 2 : 1;
  } finally {
    await flushOutput();
  }
}
