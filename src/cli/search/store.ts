import type { Command } from "commander";
import { listSearches } from "../../search/reading/read";
import { formatScore } from "../../search/records/scores";
import { loadSearchConfig } from "../../search/settings/config";
import { syncStore } from "../../search/store/sync";
import { withExamples } from "../command";
import { printable, printJson, stderr, stdout, table } from "../output";
import { projectOf } from "../places";
import { common, reportProblems, searchesOf, stateCell } from "./shared";

function defineSync(command: Command): void {
  common(command, "trialbook store sync").action(({ json }: { json?: boolean }) => {
    const config = loadSearchConfig(projectOf(command).root);
    const report = syncStore(config);
    if (json) return printJson(report);
    if (report.backend === "files") {
      return stdout.line(
        printable(`Nothing to sync: the store is the files. Set store.backend to sqlite in ${config.file}.`),
      );
    }
    const count = (n: number, one: string, many: string): string => `${n} ${n === 1 ? one : many}`;
    const { launches, searches, journal_records } = report;
    const counts = `${count(launches, "launch", "launches")}, ${count(searches, "search", "searches")}`;
    stdout.line(`Imported ${counts} and ${count(journal_records, "journal record", "journal records")}.`);
    for (const ref of report.running) stderr.line(printable(`${ref} is running; sync again when it has ended.`));
    reportProblems(report.problems);
  });
}

function defineSearches(command: Command): void {
  common(command, "trialbook store searches --problem circle-packing")
    .option("--problem <key>", "only the searches with exactly this problem key")
    .action(({ json, problem }: { json?: boolean; problem?: string }) => {
      using searches = searchesOf(command);
      const list = listSearches(searches, { problemKey: problem });
      if (json) return printJson(list);
      const rows = list.searches.map(({ ref, problem_key, state, best, launch_name }) => [
        printable(ref),
        printable(problem_key),
        stateCell(state),
        formatScore(best?.val_score),
        printable(launch_name),
      ]);
      if (rows.length === 0)
        stderr.line(`The ${searches.config.backend} store holds no ${problem ? "such " : ""}searches.`);
      else stdout.write(table([["SEARCH", "PROBLEM", "STATE", "BEST", "LAUNCH"], ...rows]));
      reportProblems(list.problems);
    });
}

export function define(command: Command): void {
  withExamples(command, "trialbook store sync", "trialbook store searches");
  defineSync(command.command("sync").description("Copy the searches kept in files into the SQLite store"));
  defineSearches(command.command("searches").description("List the searches that the store holds"));
}
