// The runs that an export of rows reads, oldest first.
import type { JsonObject } from "../../system/formats/json";
import type { RunIndex } from "../run-index";
import { runsInPieces } from "../table/export";

export interface RowSource {
  dir: string;
  /** What each of its rows starts with. */
  names: JsonObject;
}

export async function* rowSources(index: RunIndex, ids: string[]): AsyncGenerator<RowSource> {
  for await (const runs of runsInPieces(index, ids)) {
    for (const { id, condition, seed } of runs.filter((run) => run.started_at !== null))
      yield { dir: index.reader.home.runDir({ id, condition }), names: { run: id, condition, seed } };
  }
}
