// The workspace with a row for each run.
import { Query } from "../filter/sql";
import { loadRuns, matching } from "../index/rows";
import { listed, type Snapshot } from "../index/snapshot";
import { chartedOf } from "../series/chart";
import { fieldValue } from "../table/columns";
import { columnOf } from "../table/table";
import { groupedSheet } from "./grouped";
import { coloursOf, namesOf, type Setting } from "./names";
import { fieldsOf, type Row, type Sheet, type SheetOptions } from "./sheet";
import { checkedFilter } from "./view";

export function workspaceOf(snapshot: Snapshot, options: SheetOptions): Sheet {
  const { group, sort, limit, offset, hold } = options;
  if (group) return groupedSheet(snapshot, { ...options, group });
  const { db, vocabulary } = snapshot;
  const filter = checkedFilter(snapshot, options);
  const { total, runs: current, problems } = listed(snapshot, { where: filter, sort, limit, offset });
  const stale = hold !== undefined && hold.join() !== current.map(({ id }) => id).join();
  const runs = stale
    ? loadRuns(db, matching(db, new Query(vocabulary, { ids: hold }))).sort(
        (a, b) => hold.indexOf(a.id) - hold.indexOf(b.id),
      )
    : current;
  const fields = fieldsOf(snapshot, runs, options);
  const [names, colours] = [namesOf(runs), coloursOf(runs.map(({ id }) => id))];
  const rows = runs.map((run, at): Row => {
    const { id, condition, batch, started_at, state, seed } = run;
    return {
      key: id,
      name: names[at] as Setting[],
      colour: colours.get(id) as number,
      cells: fields.map((field) => ({ value: fieldValue(run, field) })),
      run: { id, condition, batch, started_at, state, seed },
    };
  });
  const columns = fields.map((field) => columnOf(field, runs, sort));
  return { filter, runs: total, total, columns, rows, charted: chartedOf(runs), stale, problems };
}
