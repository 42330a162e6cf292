import type { Command } from "commander";
import { perform } from "../../app/operation";
import { copyPrompts } from "../../app/searches/upkeep";
import { CommandCaller } from "../caller";
import { printable, printJson, stdout } from "../output";
import { common } from "./shared";

export function definePrompts(command: Command): void {
  common(command, "trialbook search prompts").action(async ({ json }: { json?: boolean }) => {
    const { templates } = await perform(copyPrompts, new CommandCaller(command), {});
    if (json) return printJson({ templates });
    for (const { path, created } of templates) stdout.line(`${created ? "Wrote" : "Kept"} ${printable(path)}`);
  });
}
