// What is done to the ticked rows of the workspace, be they runs or groups.
import { type AnyElysia, Elysia } from "elysia";
import { h } from "preact";
import { z } from "zod";
import { address } from "../../../../views/addresses";
import { Question, Refusals, type RowAction } from "../../../../views/runs/workspace/selection";
import { flag, text, wholeNumber } from "../../../app/input";
import { perform } from "../../../app/operation";
import type { Members } from "../../../query/workspace/groups";
import { allOf, filterOf, literal } from "../../../query/workspace/view";
import { isLive, type RunState } from "../../../runs/run/state";
import { TrialbookError } from "../../../system/errors";
import type { WebContext } from "../../context";
import { formOf, queryOf } from "../../request";
import { fragment } from "../../respond";
import { viewOf } from "./view";

/** Enough of an id to be unique, and short enough for a page of them to fit in a filter. */
const ID_LENGTH = 15;

const actionPath = z.object({ action: z.enum(["tag", "stop", "remove"]) });
const questionQuery = z.object({
  shown: wholeNumber("how many of the ticked rows, from the first, the page shows", 0),
});
const actionForm = z.object({ ids: z.string(), tags: text("tags, separated by commas"), untag: flag("remove them") });

const hasStarted = (state: RunState): boolean => state !== "queued" && state !== "cancelled";
const APPLIES: Record<RowAction, (state: RunState) => boolean> = {
  tag: hasStarted,
  stop: isLive,
  remove: (state) => hasStarted(state) && !isLive(state),
};

interface Ticked extends Pick<Members, "runs" | "filter"> {
  /** For each ticked row, its key and its runs. */
  rows: Pick<Members, "key" | "runs">[];
}

/** The ticked runs, and the filter that picks them out. */
async function ticked({ index }: WebContext, request: Request): Promise<Ticked> {
  const view = viewOf(request);
  const keys = view.selected?.split(",") ?? [];
  if (!view.group) {
    const filter = `id in (${keys.map((id) => literal(id.slice(0, ID_LENGTH)))})`;
    const runs = await index.all({ ids: keys });
    return { runs, filter, rows: runs.map((run) => ({ key: run.id, runs: [run] })) };
  }
  const groups = await index.ask("members", { ...view, group: view.group, keys });
  if (groups.length === 0) throw new TrialbookError("not_found", "the ticked groups have no runs now", "Tick others.");
  const filters = groups.map(({ filter }) => filter);
  const isByCondition = view.group === "condition" && groups.length > 1;
  const either = isByCondition
    ? `condition in (${filters.map((filter) => filter.split(" ").at(-1))})`
    : filters.join(" or ");
  const runs = new Map(groups.flatMap((group) => group.runs).map((run) => [run.id, run]));
  return { runs: [...runs.values()], filter: allOf([filterOf(view), either]), rows: groups };
}

/** Gives why each run that refused did. Removal is of all or none. */
async function carryOut(context: WebContext, action: RowAction, form: z.output<typeof actionForm>): Promise<string[]> {
  const ids = form.ids.split(",");
  const tags = [form.tags ?? ""];
  const steps = {
    async tag(id: string) {
      const { changeNotes } = await import("../../../app/runs/notes");
      await perform(changeNotes, context, form.untag ? { id, remove: tags } : { id, add: tags });
    },
    stop: async (id: string) =>
      perform((await import("../../../app/running/batch")).stopWork, context, { id, kind: "run" }),
  };
  if (action === "remove") {
    await perform((await import("../../../app/runs/remove")).deleteRuns, context, { ids, yes: true });
    return [];
  }
  const refused: string[] = [];
  // Later runs first, so that none starts in the place of one that has just been stopped.
  for (const id of ids.sort().reverse()) {
    await steps[action](id).catch((error: unknown) => {
      if (!(error instanceof TrialbookError)) throw error;
      refused.push(error.message);
    });
  }
  return refused;
}

export function selectionRoutes(context: WebContext): AnyElysia {
  const redirect = (to: string): Response =>
    new Response(null, { status: 303, headers: { location: context.base + to } });
  return new Elysia()
    .get("/runs/selection/compare", async ({ request }) =>
      redirect(address("compare", { where: (await ticked(context, request)).filter, source: "all" })),
    )
    .get("/runs/selection/chart", async ({ request }) => {
      const query = new URL(request.url).searchParams;
      query.set("where", (await ticked(context, request)).filter);
      for (const name of ["experiment", "state", "tag", "selected", "offset", "view"]) query.delete(name);
      return redirect(`runs?${query}`);
    })
    .get("/runs/selection/:action", async ({ request, params }) => {
      const { action } = queryOf(actionPath, request, params);
      const { runs, rows } = await ticked(context, request);
      const ids = runs.filter(({ state }) => APPLIES[action](state)).map(({ id }) => id);
      const inSight = new Set(viewOf(request).selected?.split(",").slice(0, queryOf(questionQuery, request).shown));
      const shown = new Set(rows.flatMap((row) => (inSight.has(row.key) ? row.runs.map(({ id }) => id) : [])));
      const unseen = ids.filter((id) => !shown.has(id)).length;
      return fragment(h(Question, { action, ids, unseen, passed: runs.length - ids.length }));
    })
    .post(
      "/runs/selection/:action",
      async ({ request, params }) => {
        const form = await formOf(actionForm, request);
        const refused = await carryOut(context, queryOf(actionPath, request, params).action, form);
        return fragment(
          refused.length > 0 && h(Refusals, { done: form.ids.split(",").length - refused.length, refused }),
        );
      },
      { parse: "none" },
    );
}
