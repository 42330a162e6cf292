import type { Command } from "commander";
import { type ControlReply, killSearch, pruneCandidate, stopSearch } from "../../search/lifecycle/control";
import { findSearch } from "../../search/reading/find";
import { printable, printJson, stdout } from "../output";
import { common, REF_HELP, searchesOf } from "./shared";

interface Flags {
  json?: boolean;
  graceful?: boolean;
  reason?: string;
}

const WAIT_MS = 15_000;
const REASON = ["--reason <text>", "why, for the record"] as const;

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
  common(command, "trialbook search stop latest")
    .argument("<ref>", REF_HELP)
    .option("--graceful", "let the work in flight land first")
    .option(...REASON)
    .action(async (ref: string, flags: Flags) => {
      using searches = searchesOf(command);
      const { graceful, reason } = flags;
      const options = { graceful, reason, waitMs: graceful ? 0 : WAIT_MS };
      printReply(await stopSearch(searches, findSearch(searches.store, ref), options), flags);
    });
}

export function defineKill(command: Command): void {
  common(command, "trialbook search kill latest")
    .argument("<ref>", REF_HELP)
    .option(...REASON)
    .action(async (ref: string, flags: Flags) => {
      using searches = searchesOf(command);
      const search = findSearch(searches.store, ref);
      printReply(await killSearch(searches, search, process.env, { reason: flags.reason }), flags);
    });
}

export function definePrune(command: Command): void {
  common(command, 'trialbook search prune latest c007 --reason "it hard-codes the answer"')
    .argument("<ref>", REF_HELP)
    .argument("<candidate>", "a candidate's id")
    .option(...REASON)
    .action(async (ref: string, id: string, { json, reason }: Flags) => {
      using searches = searchesOf(command);
      const reply = await pruneCandidate(searches, findSearch(searches.store, ref), id, process.env, { reason });
      if (json) printJson(reply);
      else stdout.line(`${reply.applied ? "Pruned" : "Queued, for the engine to prune:"} ${reply.pruned.join(", ")}`);
    });
}
