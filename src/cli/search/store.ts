import type { Command } from "commander";
import { perform } from "../../app/operation";
import { listAllSearches } from "../../app/searches/read";
import { syncSearchStore } from "../../app/searches/upkeep";
import { formatScore } from "../../search/records/scores";
import { CommandCaller } from "../caller";
import { withExamples } from "../command";
import { printable, printJson, stderr, stdout, table } from "../output";
import { printDamage } from "../prompts";
import { common, searchConfigOf, stateCell } from "./shared";

function defineSync(command: Command): void {
  common(command, "trialbook store sync").action(async ({ json }: { json?: boolean }) => {
    const caller = new CommandCaller(command);
    const report = await perform(syncSearchStore, caller, {});
    if (json) return printJson(report);
    if (report.backend === "files") {
      return stdout.line(
        printable(
          `Nothing to sync: the store is the files. Set store.backend to sqlite in ${searchConfigOf(caller).file}.`,
        ),
      );
    }
    const count = (n: number, one: string, many: string): string => `${n} ${n === 1 ? one : many}`;
    const { launches, searches, journal_records } = report;
    const counts = `${count(launches, "launch", "launches")}, ${count(searches, "search", "searches")}`;
    stdout.line(`Imported ${counts} and ${count(journal_records, "journal record", "journal records")}.`);
    for (const ref of report.running) stderr.line(printable(`${ref} is running; sync again when it has ended.`));
    printDamage(report.problems);
  });
}

function defineSearches(command: Command): void {
  common(command, "trialbook store searches --problem circle-packing")
    .option("--problem <key>", "only the searches with exactly this problem key")
    .action(async ({ json, problem }: { json?: boolean; problem?: string }) => {
      const caller = new CommandCaller(command);
      const list = await perform(listAllSearches, caller, { problem });
      if (json) return printJson(list);
      const rows = list.searches.map(({ ref, problem_key, state, best, launch_name }) => [
        printable(ref),
        printable(problem_key),
        stateCell(state),
        formatScore(best?.val_score),
        printable(launch_name),
      ]);
      if (rows.length === 0)
        stderr.line(`The ${searchConfigOf(caller).backend} store holds no ${problem ? "such " : ""}searches.`);
      else stdout.write(table([["SEARCH", "PROBLEM", "STATE", "BEST", "LAUNCH"], ...rows]));
      printDamage(list.problems);
    });
}

export function define(command: Command): void {
  withExamples(command, "trialbook store sync", "trialbook store searches");
  defineSync(command.command("sync").description("Copy the searches kept in files into the SQLite store"));
  defineSearches(command.command("searches").description("List the searches that the store holds"));
}
