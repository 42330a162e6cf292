// What command files share: how they are listed, and the flags and parsers that many of them take.
import { Argument, type Command, InvalidArgumentError } from "commander";

/** The command line, with the whole definition of the command that `args` name. */
export type CreateProgram = (args: string[]) => Promise<Command>;

export interface CommandEntry {
  name: string;
  summary: string;
  hidden?: boolean;
  /** `define` adds the arguments, flags and action. An action sets `process.exitCode`, or throws. */
  load(): Promise<{ define(command: Command, createProgram: CreateProgram): void }>;
}

/** Adds `--home` and `--project`, which are also accepted before the command's name. */
export function withPlaces(command: Command): Command {
  return command
    .option("--home <dir>", "the run store (default: $ADB_HOME, the project's setting, or ~/.local/share/adb)")
    .option("--project <dir>", "the project's root (default: the nearest above the current folder)");
}

export function withExamples(command: Command, ...lines: string[]): Command {
  const heading = lines.length > 1 ? "Examples" : "Example";
  return command.addHelpText("after", `\n${heading}:\n${lines.map((line) => `  ${line}`).join("\n")}`);
}

/** The parser of a flag that may be given many times. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A flag's parser, for whole numbers in a range. */
export function integer(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^-?\d+$/.test(text) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** An experiment's id, which the shell can complete. */
export class ExperimentArgument extends Argument {}
