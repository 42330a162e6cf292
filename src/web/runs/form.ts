// Starting work: the form, and the JSON route.
import { type AnyElysia, Elysia, t } from "elysia";
import { h } from "preact";
import { EquivalentCommand, LaunchFormView, LaunchPicker, type Refusal } from "../../../views/runs/form";
import { type LaunchRequest, launch, requireProject } from "../../app/running/run";
import { type LaunchForm, readLaunchForm } from "../../app/running/run-form";
import { type TopUpRequest, topUp } from "../../app/running/top-up";
import { readCatalog } from "../../catalog/experiments/catalog";
import { MAX_BATCH_RUNS } from "../../runner/planning/plan";
import { MAX_JOBS } from "../../runs/batch/record";
import { TrialbookError } from "../../system/errors";
import type { WebContext } from "../context";
import { fragment, json, noContent, page } from "../respond";
import { anyObject, described, exactBody, wholeNumber } from "../schemas";

const launchBody = t.Object(
  {
    experiment: t.Optional(t.String({ description: "The experiment's id." })),
    params: t.Optional(anyObject('Values by name, such as {"lr": 0.1}. Defaults fill in the rest.')),
    grid: t.Optional(
      t.Record(t.String(), t.Array(t.Unknown(), { description: "A list of values, such as [0.1, 0.01]." }), {
        description: 'Lists of values by name, such as {"lr": [0.1, 0.01]}. Every combination is run.',
      }),
    ),
    replicates: t.Optional(wholeNumber("How many seeds to run", 1, MAX_BATCH_RUNS)),
    seed: t.Optional(wholeNumber("The first seed", 0)),
    ensure: t.Optional(t.Boolean({ description: "True to run only what has no completed or live run." })),
    jobs: t.Optional(wholeNumber("How many runs at a time", 1, MAX_JOBS)),
    conditions: t.Optional(
      t.Array(t.String(), {
        minItems: 1,
        description: "Instead of all the above: conditions' ids, to run from their frozen sources.",
      }),
    ),
    seeds: t.Optional(
      t.Array(wholeNumber("A seed", 0), {
        minItems: 1,
        description: "The seeds for those conditions, such as [4, 5].",
      }),
    ),
  },
  { description: 'An object, such as {"experiment": "baseline"}.' },
);

export function launchRoutes(context: WebContext): AnyElysia {
  const { home, reader, env, base } = context;
  const start = (request: LaunchRequest) => launch(home, requireProject(context.project), request, env);
  const sentForm = async (request: Request): Promise<LaunchForm> =>
    readLaunchForm(requireProject(context.project), new URLSearchParams(await request.text()));

  async function startEither(body: Partial<LaunchRequest & TopUpRequest>): Promise<{ batch: string }> {
    const { conditions, seeds, ...rest } = body;
    if (conditions && seeds && Object.keys(rest).length === 0) return topUp(home, { conditions, seeds }, env);
    if (rest.experiment !== undefined && !conditions && !seeds)
      return { batch: (await start(rest as LaunchRequest)).id };
    const hint = 'Send {"experiment": ...} with its params, or only {"conditions": [...], "seeds": [...]}.';
    const problem =
      conditions || seeds ? "conditions and seeds go together, and with nothing else" : "experiment is missing";
    throw new TrialbookError("usage", problem, hint);
  }

  async function submit(form: LaunchForm): Promise<Response> {
    const again = (refusal?: Refusal): Response =>
      fragment(h(LaunchFormView, { form, allowed: true, checked: true, refusal }), 422);
    if (!form.request) return again();
    try {
      const { id, runs } = await start(form.request);
      const next = runs.length === 1 ? `runs/${runs[0]?.id}` : `batches/${id}`;
      return noContent({ "hx-redirect": base + next });
    } catch (error) {
      if (error instanceof TrialbookError) return again(error);
      throw error;
    }
  }

  return new Elysia()
    .post("/api/v1/runs", async ({ body }) => json(await startEither(body as LaunchRequest), 202), {
      ...exactBody(launchBody),
      detail: described("Start a batch of runs, which outlives the server", t.Object({ batch: t.String() }), 202),
    })
    .get(
      "/launch",
      async ({ request, query: { experiment, from } }) => {
        const project = requireProject(context.project);
        const frame = { title: `Launch ${experiment ?? "an experiment"}`, assets: ["launch.css", "launch.js"] };
        if (!experiment) return page(context, frame, h(LaunchPicker, readCatalog(project)));
        const earlier = from ? (await reader.load(reader.find(from))).run.params : undefined;
        const form = readLaunchForm(project, new URL(request.url).searchParams, earlier);
        return page(context, frame, h(LaunchFormView, { form, allowed: context.access.hasToken(request) }));
      },
      { query: t.Object({ experiment: t.Optional(t.String()), from: t.Optional(t.String()) }) },
    )
    .post("/launch", async ({ request }) => submit(await sentForm(request)), { parse: "none" })
    .post("/launch/command", async ({ request }) => fragment(h(EquivalentCommand, { form: await sentForm(request) })), {
      parse: "none",
    });
}
