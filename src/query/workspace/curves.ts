// From the rows of the workspace to their lines, for a chart or as CSV.
import { TrialbookError } from "../../system/errors";
import { csvLines } from "../../system/formats/csv";
import { cacheDir } from "../../system/places";
import type { CompareContext } from "../compare/comparison";
import { METRIC_AXIS } from "../series/chart";
import { type ChartLine, type LinesQuery, readLines } from "../series/lines";
import { checkLineCount } from "../series/overlay";

type Context = Pick<CompareContext, "index" | "env">;
type Source = LinesQuery["lines"][number] & { label: string };

const CSV_ROWS_AT_ONCE = 10_000;

/** Runs by their ids, or with `group`, groups by their keys. One that has gone since the page was made is passed over. */
export async function sourcesOf(
  { index }: Context,
  { keys, group, where }: { keys: string[]; group?: string; where?: string },
): Promise<Source[]> {
  checkLineCount(keys.length);
  const { home } = index.reader;
  if (group) {
    const groups = await index.ask("members", { keys, group, where }, { patienceMs: 50 });
    return groups.map(({ key, filter, drawn }) => ({
      key,
      label: filter,
      runDirs: drawn.map((run) => home.runDir(run)),
    }));
  }
  return keys.flatMap((key) => {
    try {
      const run = index.reader.find(key);
      return { key, label: run.id, runDirs: [home.runDir(run)] };
    } catch (error) {
      if (error instanceof TrialbookError && error.code === "not_found") return [];
      throw error;
    }
  });
}

export function linesOf({ env }: Context, query: LinesQuery): Promise<ChartLine[]> {
  return readLines({ ...query, points: query.points ?? 1000 }, cacheDir(env));
}

/** Every point, unthinned and unsmoothed, one line at a time. */
export async function* linesAsCsv({ env }: Context, query: LinesQuery & { lines: Source[] }): AsyncIterable<string> {
  const { name, x: axis = "step", band } = query;
  const xName = axis === "time" ? "seconds" : axis.replace(METRIC_AXIS, "");
  yield csvLines([band ? ["group", xName, `mean ${name}`, `${band} low`, `${band} high`, "n"] : ["run", xName, name]]);
  const orNone = (edge: number | undefined): number | null => (Number.isNaN(edge) ? null : (edge as number));
  for (const source of query.lines as Source[]) {
    const [line] = await readLines({ name, x: axis, band, lines: [source] }, cacheDir(env));
    for (let start = 0; line && start < line.x.length; start += CSV_ROWS_AT_ONCE) {
      const rows = line.x.slice(start, start + CSV_ROWS_AT_ONCE).map((x, offset) => {
        const at = start + offset;
        const spread = line.n ? [orNone(line.lo?.[at]), orNone(line.hi?.[at]), line.n[at] as number] : [];
        return [source.label, x, line.y[at] as number, ...spread];
      });
      yield csvLines(rows);
    }
  }
}
