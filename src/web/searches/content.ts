// What each search page shows.
import { type ComponentChild, h } from "preact";
import { CandidatePage } from "../../../views/searches/candidate";
import { SearchListView } from "../../../views/searches/list";
import { SearchPage } from "../../../views/searches/page";
import { StartForm } from "../../../views/searches/start";
import { perform } from "../../app/operation";
import { listAllProblems } from "../../app/searches/problems";
import { listAllSearches, showOneSearch } from "../../app/searches/read";
import { AGENT_NAMES } from "../../search/agents/agents";
import { PARAMS_FILE, STDERR_LOG, STDOUT_LOG } from "../../search/problems/contract";
import { findSearch } from "../../search/reading/find";
import { CandidateFiles, type Excerpt } from "../../search/reading/inspect";
import { readProgress } from "../../search/reading/progress";
import { searchSummary } from "../../search/reading/read";
import { STREAM_FILE } from "../../search/records/layout";
import { layered } from "../../search/settings/settings";
import { openSearches } from "../../search/store/open";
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
  if (!context.project) return { title, body: h(SearchListView, { groups: [], problems: [], only }) };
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
  return { title, body: h(SearchListView, { groups, problems: list.problems, only }) };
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
  const holdoutHidden = !visible.holdout && findSearch(searches.store, ref).holdout_enabled;
  return { title: ref, body: h(SearchPage, { search, progress: readProgress(searches, ref), offset, holdoutHidden }) };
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
  const body = h(CandidatePage, {
    search,
    candidate: files.detail(visible),
    code: present([search.solution, PARAMS_FILE]).map((own) => ({ own, inherited: files.inherited(own.name) })),
    prompt: files.excerpt("prompt.md"),
    stream: files.excerpt(STREAM_FILE, "end"),
    logs: present([STDOUT_LOG, STDERR_LOG, "agent_stderr.log"], "end"),
    holdoutLogs: visible.holdout ? files.holdoutOutput() : [],
  });
  return { title: `${id} of ${ref}`, body, assets: ["diff.css"] };
}

export async function startContent(
  context: WebContext,
  request: Request,
  chosen: string | undefined,
): Promise<Content> {
  using searches = openSearches(context.requireProject().root);
  const { settings } = searches.config;
  const body = h(StartForm, {
    ...(await perform(listAllProblems, context, {})),
    chosen,
    agents: AGENT_NAMES,
    defaultAgent: layered(settings).agent,
    allowed: context.access.hasToken(request),
  });
  return { title: "Start a search", body, assets: ["form.css"] };
}
