import type { Command } from "commander";
import { copyTemplates } from "../../search/prompts/templates";
import { loadSearchConfig } from "../../search/settings/config";
import { printable, printJson, stdout } from "../output";
import { projectOf } from "../places";
import { common } from "./shared";

export function definePrompts(command: Command): void {
  common(command, "trialbook search prompts").action(({ json }: { json?: boolean }) => {
    const templates = copyTemplates(loadSearchConfig(projectOf(command).root));
    if (json) return printJson({ templates });
    for (const { path, created } of templates) stdout.line(`${created ? "Wrote" : "Kept"} ${printable(path)}`);
  });
}
