import type { Command } from "commander";
import { perform } from "../../app/operation";
import { applySearch, diffSearch } from "../../app/searches/changes";
import { searchRef } from "../../app/searches/read";
import { plural } from "../../text/format";
import { CommandCaller } from "../caller";
import { addFlags } from "../flags";
import { printable, printJson, stdout } from "../output";
import { common } from "./shared";

const candidateHelp = diffSearch.input.shape.candidate.description;

export function defineDiff(command: Command): void {
  common(command, "trialbook search diff latest | git apply", "trialbook search diff latest c007 > faster.patch")
    .argument("[ref]", searchRef.description, "latest")
    .argument("[candidate]", candidateHelp)
    .action(async (ref: string, candidate: string | undefined, { json }: { json?: boolean }) => {
      const caller = new CommandCaller(command);
      const reply = await perform(diffSearch, caller, { ref, candidate });
      if (json) return printJson(reply);
      // A pipe gets every byte, and a terminal none of an agent's control codes.
      stdout.write(process.stdout.isTTY ? reply.patch.replace(/[^\t\n]+/g, printable) : reply.patch);
      for (const warning of reply.warnings) caller.warn(warning);
    });
}

export function defineApply(command: Command): void {
  const input = addFlags(command, applySearch.input, { branch: "--branch <name>" });
  common(command, "trialbook search apply latest", "trialbook search apply latest --branch faster-parser")
    .argument("<ref>", searchRef.description)
    .argument("[candidate]", candidateHelp)
    .action(async (ref: string, candidate: string | undefined, { json }: { json?: boolean }) => {
      const caller = new CommandCaller(command);
      const reply = await perform(applySearch, caller, { ref, candidate, ...input() });
      if (json) return printJson(reply);
      const { candidate_id, files, branch, commit, warnings } = reply;
      const changed = files.filter(({ how }) => how !== "present");
      if (branch)
        stdout.line(printable(`Committed ${candidate_id} to the branch ${branch}, as ${commit?.slice(0, 10)}`));
      else if (changed.length === 0) stdout.line(`${candidate_id} was applied already`);
      else stdout.line(`Applied ${candidate_id} to ${plural(changed.length, "file")}`);
      for (const { path } of changed) stdout.line(`  ${printable(path)}`);
      for (const warning of warnings) caller.warn(warning);
    });
}
