// A command's flags, from the input of its operation: the schema gives each its help, its type and its check.
import type { Command } from "commander";
import { InvalidArgumentError, Option } from "commander";
import type { z } from "zod";
import { choicesOf, expectation, fromText, kindOf } from "../app/input";
import { repeatable } from "./command";

/** As Commander writes it, such as `--jobs <n>`; or an option whose help, conflicts or parser is its own. */
type Spelling = string | Option;

function optionFor(field: z.ZodType, spelling: Spelling): Option {
  const option = typeof spelling === "string" ? new Option(spelling) : spelling;
  const isList = kindOf(field) === "array";
  option.description ||= `${field.description}${isList ? "; repeatable" : ""}`;
  const choices = choicesOf(field);
  if (choices) return option.choices(choices);
  if (!option.required || option.parseArg) return option;
  if (isList) return option.argParser(repeatable);
  return option.argParser((typed: string) => {
    const value = fromText(field, [typed]);
    if (field.safeParse(value).success) return value;
    throw new InvalidArgumentError(`Give ${expectation(field) ?? "a value"}.`);
  });
}

/** Adds a flag for each named field. The function that it returns gives the fields that were typed. */
export function addFlags<Input extends z.ZodObject>(
  command: Command,
  input: Input,
  spellings: { [Name in keyof Input["shape"]]?: Spelling | Spelling[] },
): () => Record<string, unknown> {
  const added = Object.entries(spellings).flatMap(([name, given]) =>
    [given ?? []].flat().map((spelling) => ({ name, option: optionFor(input.shape[name], spelling) })),
  );
  for (const { option } of added) command.addOption(option);
  return () => {
    const typed = added.filter(
      ({ option }) => (command.getOptionValueSource(option.attributeName()) ?? "default") !== "default",
    );
    return Object.fromEntries(typed.map(({ name, option }) => [name, command.getOptionValue(option.attributeName())]));
  };
}
