// What each search page shows.

import { join } from "node:path";
import { type ComponentChild, h } from "preact";
import { CandidatePage } from "../../../views/searches/candidate";
import type { ShownChange } from "../../../views/searches/changes";
import { SearchListView } from "../../../views/searches/list";
import { SearchPage } from "../../../views/searches/page";
import { perform } from "../../app/operation";
import { listAllSearches, showOneSearch } from "../../app/searches/read";
import { treeOf } from "../../search/lifecycle/subjects";
import { PARAMS_FILE, STDERR_LOG, STDOUT_LOG } from "../../search/problems/contract";
import { isPlainFile } from "../../search/problems/untrusted";
import { findSearch } from "../../search/reading/find";
import { CandidateFiles, type Excerpt } from "../../search/reading/inspect";
import { readProgress } from "../../search/reading/progress";
import { searchSummary } from "../../search/reading/read";
import { candidateDir, STREAM_FILE } from "../../search/records/layout";
import { type SearchRecord, solutionName } from "../../search/records/records";
import { openSearches, type Searches } from "../../search/store/open";
import { changeOf, doubtOf, stepBetween } from "../../search/trees/changes";
import type { SearchTree } from "../../search/trees/tree";
import { readPatch } from "../../source/tree/patch";
import { TrialbookError } from "../../system/errors";
import type { WebContext } from "../context";
import { visibleTo } from "../context";

export interface Content {
  title: string;
  body: ComponentChild;
  assets?: string[];
}

/** As many as there are colours. */
const MOST_CURVES = 8;
const MOST_ROWS = { all: 12, one: 1000 };

export async function listContent(context: WebContext, request: Request, only: string | undefined): Promise<Content> {
  const title = "Searches";
  if (!context.project) return { title, body: h(SearchListView, { groups: [], problems: [], unsynced: 0, only }) };
  using searches = openSearches(context.requireProject().root);
  const list = await perform(listAllSearches, context, { problem: only, ...visibleTo(context, request) });
  const groups = [...Map.groupBy(list.searches, ({ problem_key }) => problem_key)].map(([problem, all]) => ({
    problem,
    searches: all.slice(0, only === undefined ? MOST_ROWS.all : MOST_ROWS.one),
    total: all.length,
    // Scores from before the problem's metric was changed do not belong on its axis.
    curves: all
      .slice(0, MOST_CURVES)
      .map(({ ref, metric }) => (metric === all[0]?.metric ? readProgress(searches, ref).best : { x: [], y: [] })),
  }));
  return { title, body: h(SearchListView, { groups, problems: list.problems, unsynced: list.unsynced, only }) };
}

function canPromote({ config }: Searches, search: SearchRecord, id: string): boolean {
  const tree = search.trialbook?.tree;
  return tree
    ? tree.experiment !== null
    : isPlainFile(join(candidateDir(config.runsDir, search, id), solutionName(search)));
}

/** Undefined unless it is on a tree, and changes something there. A patch that cannot be read is no reason to withhold the page. */
function shownChange(
  searches: Searches,
  search: SearchRecord,
  id: string,
  since?: string | null,
): ShownChange | undefined {
  if (!search.trialbook?.tree) return undefined;
  try {
    const change = changeOf(searches, search, id);
    if (change.patch === "") return undefined;
    const earlier = since ? changeOf(searches, search, since).patch : "";
    const files = earlier
      ? stepBetween(treeOf(searches.config, search) as SearchTree, earlier, change.patch)
      : readPatch(change.patch);
    return { files, doubt: doubtOf(change) };
  } catch (error) {
    if (error instanceof TrialbookError) return { files: [], doubt: error.message };
    throw error;
  }
}

export async function searchContent(
  context: WebContext,
  request: Request,
  ref: string,
  offset: number,
): Promise<Content> {
  using searches = openSearches(context.requireProject().root);
  const visible = visibleTo(context, request);
  const search = await perform(showOneSearch, context, { ref, ...visible });
  const record = findSearch(searches.store, ref);
  const selected = search.selected?.candidate_id;
  const body = h(SearchPage, {
    search,
    progress: readProgress(searches, ref),
    offset,
    holdoutHidden: !visible.holdout && record.holdout_enabled,
    canPromote: !!selected && canPromote(searches, record, selected),
    change: selected ? shownChange(searches, record, selected) : undefined,
  });
  return { title: ref, body, assets: ["diff.css", "form.css"] };
}

export async function candidateContent(
  context: WebContext,
  request: Request,
  ref: string,
  id: string,
): Promise<Content> {
  using searches = openSearches(context.requireProject().root);
  const visible = visibleTo(context, request);
  const files = new CandidateFiles(searches, ref, id);
  const search = searchSummary(searches, files.search, visible);
  const present = (names: string[], end?: "end"): Excerpt[] => names.flatMap((name) => files.excerpt(name, end) ?? []);
  const candidate = files.detail(visible);
  const body = h(CandidatePage, {
    search,
    candidate,
    change: shownChange(searches, files.search, id, candidate.parent_id),
    canPromote: canPromote(searches, files.search, id),
    code: present([search.solution, PARAMS_FILE]).map((own) => ({ own, inherited: files.inherited(own.name) })),
    prompt: files.excerpt("prompt.md"),
    stream: files.excerpt(STREAM_FILE, "end"),
    logs: present([STDOUT_LOG, STDERR_LOG, "agent_stderr.log"], "end"),
    holdoutLogs: visible.holdout ? files.holdoutOutput() : [],
  });
  return { title: `${id} of ${ref}`, body, assets: ["diff.css"] };
}
