import type { Command } from "commander";
import { type FoundRun, findRun } from "../../runs/find";
import type { Home } from "../../runs/home";
import { checkRemovable, recordIfSound, removeRuns } from "../../runs/upkeep/remove";
import { TrialbookError } from "../../system/errors";
import { plural } from "../../text/format";
import { withExamples, withPlaces } from "../command";
import { printable, printJson, stderr, stdout, table } from "../output";
import { homeOf } from "../places";
import { openIndex } from "./open-index";
import { confirm } from "./prompts";

interface Flags {
  where?: string;
  yes?: boolean;
  json?: boolean;
}

const MOST_LISTED = 20;

async function chosenRuns(command: Command, home: Home, ids: string[], where = ""): Promise<FoundRun[]> {
  // A blank filter matches every run, and is more often an unset variable than a wish.
  if (ids.length > 0 === (where.trim() !== "")) {
    throw new TrialbookError("usage", "name the runs to remove, or give --where, but not both", "See --help.");
  }
  if (ids.length > 0) return ids.map((id) => findRun(home, id));
  using index = openIndex(command);
  return await index.all({ where });
}

async function ask(home: Home, runs: FoundRun[]): Promise<void> {
  const rows = runs.slice(0, MOST_LISTED).map((run) => {
    const record = recordIfSound(home.runDir(run));
    return [run.id, ...(record ? [record.experiment, record.phase, record.started_at] : ["damaged"])].map(printable);
  });
  stderr.write(table(rows, "  ") + (runs.length > MOST_LISTED ? `  and ${runs.length - MOST_LISTED} more\n` : ""));
  if (await confirm(`Delete ${plural(runs.length, "run")} for good, with events and artifacts?`)) return;
  throw new TrialbookError("conflict", "nothing was removed", "Answer y, or pass --yes.");
}

export function define(command: Command): void {
  withExamples(withPlaces(command), "trialbook rm 01JD4R8T2M9X", `trialbook rm --where "state = 'failed'"`)
    .argument("[runs...]", "runs' ids, or the start of each")
    .option("--where <filter>", "remove the runs that match, instead")
    .option("-y, --yes", "do not ask first")
    .option("--json", "print the ids that were removed, as JSON")
    .action(async (ids: string[], { where, yes, json }: Flags) => {
      const home = homeOf(command);
      const runs = await chosenRuns(command, home, ids, where);
      checkRemovable(home, runs);
      if (!yes && runs.length > 0) await ask(home, runs);
      const reply = removeRuns(home, runs);
      if (json) printJson(reply);
      else stdout.line(`Removed ${plural(reply.removed.length, "run")}.`);
    });
}
