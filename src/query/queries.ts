// All that the index can be asked. Arguments and answers are plain data, so they can cross to another thread.

import type { Completions } from "./filter/complete";
import { completeFilter } from "./filter/complete";
import type { Names } from "./filter/fields";
import type { Headline, HeadlineRequest } from "./index/experiments";
import { headlineOf, runsReporting, summarizeExperiments } from "./index/experiments";
import { brief } from "./index/rows";
import type { ListOptions, Snapshot } from "./index/snapshot";
import { listed, matchedSince } from "./index/snapshot";
import { unreadRuns } from "./index/unread";
import type { RunList } from "./run/run";
import { chosenFields } from "./table/columns";
import { planExport } from "./table/export-plan";
import type { ColumnChoices } from "./table/table";
import { columnChoices, runTable } from "./table/table";
import { type TrimmedList, trimmedRun } from "./table/trim";
import { usualDurations } from "./workspace/durations";
import { facetsOf, groupChoices } from "./workspace/facets";
import { membersOf } from "./workspace/groups";
import { workspaceOf } from "./workspace/workspace";

export const queries = {
  /** A page of runs. A damaged run is reported under `problems`, and hides no other. */
  list(snapshot: Snapshot, options: ListOptions): RunList {
    const list = listed(snapshot, options);
    return { ...list, runs: list.runs.map(brief) };
  },
  /** A page of runs, with only those columns. */
  trimmed(snapshot: Snapshot, options: ListOptions & { columns: string }): TrimmedList {
    const [list, fields] = [listed(snapshot, options), chosenFields(snapshot, options.columns)];
    return { ...list, runs: list.runs.map((run) => trimmedRun(run, fields)) };
  },
  /** For `RunIndex.all`. */
  matchedSince,
  /** For `RunIndex.unread`. */
  unreadRuns,
  table: runTable,
  workspace: workspaceOf,
  members: membersOf,
  facets: facetsOf,
  groupChoices,
  usualDurations,
  export: planExport,
  columns: (snapshot: Snapshot, _none: object): ColumnChoices => columnChoices(snapshot),
  names: ({ vocabulary }: Snapshot, _none: object): Names => vocabulary.names(),
  experimentNames: ({ vocabulary }: Snapshot, _none: object): string[] =>
    vocabulary.texts({ kind: "run", name: "experiment" }).sort(),
  completions: ({ vocabulary }: Snapshot, { where }: { where: string }): Completions =>
    completeFilter(vocabulary, where),
  experiments: summarizeExperiments,
  headlines: (snapshot: Snapshot, wanted: HeadlineRequest[]): (Headline | null)[] =>
    wanted.map((request) => headlineOf(snapshot, request)),
  reporting: runsReporting,
};

export type QueryName = keyof typeof queries;
export type QueryArgs<Name extends QueryName> = Parameters<(typeof queries)[Name]>[1];
export type QueryAnswer<Name extends QueryName> = ReturnType<(typeof queries)[Name]>;
