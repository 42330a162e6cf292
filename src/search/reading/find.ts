import { suggest, TrialbookError } from "../../system/errors";
import { refOf, type SearchRecord } from "../records/records";
import { collect, type DataStore } from "../store/store";

/** The search with the newest heartbeat, or else the newest start. */
function latest(store: DataStore, searches: SearchRecord[]): SearchRecord | undefined {
  const beats = collect(searches, refOf, (search) => [search, store.readStatus(search)?.updated_at] as const);
  const beatOf = new Map(beats.records);
  const activity = (search: SearchRecord): number => Date.parse(beatOf.get(search) || search.started_at) || 0;
  return searches.toSorted((a, b) => activity(a) - activity(b)).at(-1);
}

/** The search that `ref` names: `launch/search`, a launch that has one search, or `latest`. */
export function findSearch(store: DataStore, ref: string): SearchRecord {
  const [, run_id, search_id] = /^([^./\0][^/\0]*)\/(?:searches\/)?([^./\0][^/\0]*)\/?$/.exec(ref) ?? [];
  const exact = run_id && search_id && store.search({ run_id, search_id });
  if (exact) return exact;
  const { records, problems } = store.searches();
  const found = ref === "latest" ? [latest(store, records)] : records.filter((search) => search.run_id === ref);
  if (found.length > 1) {
    const hint = `Name one: ${found.map((search) => search && refOf(search)).join(", ")}`;
    throw new TrialbookError("usage", `the launch ${ref} has ${found.length} searches`, hint);
  }
  if (found[0]) return found[0];
  const damage = problems.find(({ path }) => ref === "latest" || path.includes(ref));
  if (damage) throw new TrialbookError("damaged", damage.message, '"trialbook search list" shows what can be read.');
  const hint =
    records.length > 0 ? suggest(ref, records.map(refOf)) : 'Start one with "trialbook search start PROBLEM".';
  throw new TrialbookError("not_found", ref === "latest" ? "there are no searches yet" : `no search "${ref}"`, hint);
}
