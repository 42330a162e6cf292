import type { Command } from "commander";
import { perform } from "../../app/operation";
import { killOneSearch, pruneOneCandidate, stopOneSearch } from "../../app/searches/control";
import { searchRef } from "../../app/searches/read";
import type { ControlReply } from "../../search/lifecycle/control";
import { CommandCaller } from "../caller";
import { addFlags } from "../flags";
import { printable, printJson, stdout } from "../output";
import { common } from "./shared";

interface Flags {
  json?: boolean;
  graceful?: boolean;
}

const WAIT_S = 15;
const reason = "--reason <text>";

function printReply(reply: ControlReply, { json }: Flags): void {
  const { ref, requested, state } = reply;
  if (json) printJson(reply);
  else if (!requested) stdout.line(`${printable(ref)} was not running: ${state}`);
  else
    stdout.line(
      `${printable(ref)} ${state === "running" ? "was asked to stop, and has not ended yet" : `is ${state}`}`,
    );
}

export function defineStop(command: Command): void {
  const input = addFlags(command, stopOneSearch.input, { graceful: "--graceful", reason });
  common(command, "trialbook search stop latest")
    .argument("<ref>", searchRef.description)
    .action(async (ref: string, flags: Flags) => {
      const given = { ref, ...input(), wait_s: flags.graceful ? 0 : WAIT_S };
      printReply(await perform(stopOneSearch, new CommandCaller(command), given), flags);
    });
}

export function defineKill(command: Command): void {
  const input = addFlags(command, killOneSearch.input, { reason });
  common(command, "trialbook search kill latest")
    .argument("<ref>", searchRef.description)
    .action(async (ref: string, flags: Flags) => {
      printReply(await perform(killOneSearch, new CommandCaller(command), { ref, ...input() }), flags);
    });
}

export function definePrune(command: Command): void {
  const input = addFlags(command, pruneOneCandidate.input, { reason });
  common(command, 'trialbook search prune latest c007 --reason "it hard-codes the answer"')
    .argument("<ref>", searchRef.description)
    .argument("<candidate>", "a candidate's id")
    .action(async (ref: string, candidate: string, { json }: Flags) => {
      const reply = await perform(pruneOneCandidate, new CommandCaller(command), { ref, candidate, ...input() });
      if (json) printJson(reply);
      else stdout.line(`${reply.applied ? "Pruned" : "Queued, for the engine to prune:"} ${reply.pruned.join(", ")}`);
    });
}
