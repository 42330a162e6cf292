// Every JSON route.

import type { Operation } from "../../app/operation";
import { visibleTo } from "../context";
import type { ApiRoute, Asked } from "./route";

const V1 = "/api/v1";
const RUN = `${V1}/runs/:id`;
const SEARCH = `${V1}/searches/:launch/:search`;
const CANDIDATE = `${SEARCH}/candidates/:id`;

/** Names one operation of a module that is loaded when it is first asked for. */
function from<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Operation>>,
  name: Name,
): () => Promise<Operation> {
  return async () => (await load())[name];
}

const catalog = () => import("../../app/catalog/operations");
const running = () => import("../../app/running/run");
const batch = () => import("../../app/running/batch");
const list = () => import("../../app/runs/list");
const run = () => import("../../app/runs/read");
const rows = () => import("../../app/runs/rows");
const notes = () => import("../../app/runs/notes");
const views = () => import("../../app/runs/views");
const viewer = () => import("../../app/runs/viewer");
const comparing = () => import("../../app/compare/compare");
const search = () => import("../../app/searches/read");
const starting = () => import("../../app/searches/start");
const changes = () => import("../../app/searches/changes");
const control = () => import("../../app/searches/control");

const ref = ({ params }: Asked): string => `${params.launch}/${params.search}`;
const candidate = ({ params }: Asked): unknown => params.id;
const holdout = ({ context, request }: Asked): unknown => visibleTo(context, request).holdout;
const source = (): string => "web";
const none = (): undefined => undefined;

const runs: ApiRoute[] = [
  { method: "get", path: `${V1}/experiments`, operation: from(catalog, "listExperiments") },
  {
    method: "post",
    path: `${V1}/runs`,
    operation: from(running, "startRuns"),
    or: { keys: ["conditions", "seeds"], operation: from(() => import("../../app/running/top-up"), "topUp") },
    body: "exact",
    supplies: { typed_params: none, typed_grid: none },
    // A program cannot be asked, and those that were written before there was a question must keep working.
    defaults: { yes: true },
    status: 202,
  },
  {
    method: "get",
    path: `${V1}/runs`,
    operation: from(list, "listRuns"),
    or: { keys: ["format"], operation: from(list, "exportRunList") },
  },
  { method: "get", path: `${V1}/history`, operation: from(rows, "exportHistory") },
  { method: "get", path: `${V1}/instances`, operation: from(rows, "exportInstances") },
  {
    method: "post",
    path: `${V1}/import`,
    operation: from(() => import("../../app/runs/import"), "importRuns"),
    body: "exact",
  },
  { method: "get", path: `${V1}/completions`, operation: from(list, "completeRunFilter") },
  {
    method: "get",
    path: `${V1}/views`,
    operation: from(views, "listViews"),
    withoutProject: { views: [], problems: [] },
  },
  { method: "post", path: `${V1}/views`, operation: from(views, "saveView"), body: "exact", status: 201 },
  { method: "delete", path: `${V1}/views/:name`, operation: from(views, "deleteView") },
  { method: "get", path: RUN, operation: from(run, "showRun") },
  {
    method: "delete",
    path: RUN,
    operation: from(() => import("../../app/runs/remove"), "deleteRuns"),
    supplies: { ids: ({ params }) => [params.id], where: none, yes: () => true },
  },
  { method: "get", path: `${RUN}/events`, operation: from(run, "readEvents") },
  { method: "get", path: `${RUN}/events/:seq`, operation: from(run, "readEvent") },
  { method: "get", path: `${RUN}/series`, operation: from(run, "readRunSeries") },
  { method: "get", path: `${RUN}/instances`, operation: from(run, "readRunInstances") },
  { method: "get", path: `${RUN}/artifacts/*`, operation: from(run, "readArtifact") },
  { method: "get", path: `${RUN}/notes`, operation: from(notes, "showNotes") },
  { method: "post", path: `${RUN}/notes`, operation: from(notes, "changeNotes"), body: "lenient" },
  {
    method: "post",
    path: `${RUN}/stop`,
    operation: from(batch, "stopWork"),
    supplies: { kind: () => "run" },
    status: 202,
  },
  {
    method: "get",
    path: `${V1}/wait`,
    operation: from(() => import("../../app/running/wait"), "waitForEnd"),
    // Short enough for a client or a proxy that gives up on a silent connection.
    defaults: { timeout: 60 },
  },
  {
    method: "post",
    path: `${V1}/races`,
    operation: from(() => import("../../app/steering/start-race"), "startRace"),
    body: "exact",
    supplies: { typed_params: none, typed_grid: none },
    status: 202,
  },
  {
    method: "post",
    path: `${V1}/tunings`,
    operation: from(() => import("../../app/tuning/start"), "startTuning"),
    body: "exact",
    supplies: { typed_params: none },
    status: 202,
  },
  {
    method: "post",
    path: `${V1}/gates`,
    operation: from(() => import("../../app/steering/start-gate"), "startGate"),
    body: "exact",
    supplies: { typed_params: none },
    status: 202,
  },
  { method: "get", path: `${V1}/tunings/:id`, operation: from(() => import("../../app/tuning/show"), "showTuning") },
  { method: "get", path: `${V1}/gates/:id`, operation: from(() => import("../../app/steering/show-gate"), "showGate") },
  { method: "get", path: `${V1}/batches`, operation: from(batch, "listBatches") },
  {
    method: "post",
    path: `${V1}/batches/resume`,
    operation: from(() => import("../../app/running/resume-all"), "resumeAllBatches"),
    status: 202,
  },
  { method: "get", path: `${V1}/batches/:id`, operation: from(batch, "showBatch") },
  {
    method: "post",
    path: `${V1}/batches/:id/stop`,
    operation: from(batch, "stopWork"),
    supplies: { kind: () => "batch" },
    status: 202,
  },
  {
    method: "post",
    path: `${V1}/batches/:id/resume`,
    operation: from(running, "resumeBatch"),
    supplies: { batch: ({ params }) => params.id },
    status: 202,
  },
  {
    method: "get",
    path: `${V1}/compare`,
    operation: from(comparing, "compareConditions"),
    or: { keys: ["format"], operation: from(comparing, "exportComparison") },
  },
  { method: "get", path: `${V1}/diff`, operation: from(() => import("../../app/compare/diff"), "diffTwoRuns") },
];

const searches: ApiRoute[] = [
  {
    method: "get",
    path: `${V1}/problems`,
    operation: from(() => import("../../app/searches/problems"), "listAllProblems"),
  },
  {
    method: "get",
    path: `${V1}/searches`,
    operation: from(search, "listAllSearches"),
    supplies: { holdout },
    withoutProject: { searches: [], unsynced: 0, problems: [] },
  },
  { method: "post", path: `${V1}/searches`, operation: from(starting, "startSearch"), body: "exact", status: 202 },
  {
    method: "post",
    path: `${V1}/store/sync`,
    operation: from(() => import("../../app/searches/upkeep"), "syncSearchStore"),
  },
  { method: "get", path: SEARCH, operation: from(search, "showOneSearch"), supplies: { ref, holdout } },
  { method: "get", path: `${SEARCH}/progress`, operation: from(search, "showProgress"), supplies: { ref } },
  { method: "get", path: `${SEARCH}/diff`, operation: from(changes, "diffSearch"), supplies: { ref } },
  { method: "get", path: `${SEARCH}/patch`, operation: from(changes, "downloadPatch"), supplies: { ref } },
  {
    method: "post",
    path: `${SEARCH}/apply`,
    operation: from(changes, "applySearch"),
    body: "lenient",
    supplies: { ref },
  },
  {
    method: "post",
    path: `${SEARCH}/stop`,
    operation: from(control, "stopOneSearch"),
    supplies: { ref, source },
    status: 202,
  },
  {
    method: "post",
    path: `${SEARCH}/resume`,
    operation: from(starting, "resumeSearch"),
    body: "form",
    supplies: { ref },
    status: 202,
  },
  {
    method: "post",
    path: `${SEARCH}/promote`,
    operation: from(() => import("../../app/searches/promote"), "promoteCandidate"),
    body: "exact",
    supplies: { ref },
    status: 201,
  },
  { method: "get", path: CANDIDATE, operation: from(search, "showCandidate"), supplies: { ref, candidate, holdout } },
  {
    method: "get",
    path: `${CANDIDATE}/files/:name`,
    operation: from(search, "readCandidateFile"),
    supplies: { ref, candidate },
  },
  {
    method: "get",
    path: `${CANDIDATE}/holdout`,
    operation: from(search, "readHoldoutOutput"),
    supplies: { ref, candidate },
    needsToken: true,
  },
  {
    method: "post",
    path: `${CANDIDATE}/prune`,
    operation: from(control, "pruneOneCandidate"),
    supplies: { ref, candidate, source },
    // The page of a search that has ended does not poll.
    headers: { "hx-refresh": "true" },
  },
];

const adbViewer: ApiRoute[] = [
  { method: "get", path: "/api/ping", operation: from(() => import("../../app/serving/ping"), "ping") },
  { method: "get", path: "/api/runs", operation: from(viewer, "listViewerRuns"), tagged: true },
  { method: "get", path: "/api/runs/:cid/:rid/events", operation: from(viewer, "readViewerEvents") },
  { method: "get", path: "/api/runs/:cid/:rid/event/:seq", operation: from(viewer, "readViewerEvent") },
  { method: "get", path: "/api/conditions/:cid", operation: from(viewer, "readViewerCondition") },
  { method: "get", path: "/api/params/:cid/*", operation: from(viewer, "readViewerParam") },
];

export const apiRoutes: ApiRoute[] = [...runs, ...searches, ...adbViewer];
export const OPENAPI_PATH = `${V1}/openapi.json`;
