// The form that starts a batch.
import type { AnyElysia } from "elysia";
import { Elysia } from "elysia";
import { h } from "preact";
import type { Refusal } from "../../../views/runs/form";
import { agreementTo, EquivalentCommand, ExperimentPicker, RunFormView } from "../../../views/runs/form";
import { perform, Unconfirmed } from "../../app/operation";
import type { RunForm } from "../../app/running/run-form";
import { readCatalog } from "../../catalog/experiments/catalog";
import { TrialbookError } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import type { WebContext } from "../context";
import { fragment, noContent, page } from "../respond";

export function runFormRoutes(context: WebContext): AnyElysia {
  const {
    index: { reader },
    base,
  } = context;
  const readForm = async (typed: URLSearchParams, initial?: JsonObject): Promise<RunForm> =>
    (await import("../../app/running/run-form")).readRunForm(context.requireProject(), typed, initial);

  async function submit(typed: URLSearchParams): Promise<Response> {
    const form = await readForm(typed);
    const again = (refusal?: Refusal, question?: string): Response =>
      fragment(h(RunFormView, { form, allowed: true, checked: true, refusal, question }), 422);
    if (!form.launch) return again();
    try {
      // An answer holds only for the request that it was given to.
      const yes = typed.get("yes") === agreementTo(form);
      const { batch, runs } = await perform(await form.mode.operation(), context, { ...form.launch.request, yes });
      return noContent({
        "hx-redirect":
          base + (form.mode.name === "run" && runs.length === 1 ? `runs/${runs[0]?.id}` : `batches/${batch}`),
      });
    } catch (error) {
      if (error instanceof Unconfirmed) return again(undefined, error.concern);
      if (error instanceof TrialbookError) return again(error);
      throw error;
    }
  }

  const sent = async (request: Request): Promise<URLSearchParams> => new URLSearchParams(await request.text());
  return new Elysia()
    .get("/launch", async ({ request, query: { experiment, from } }) => {
      const project = context.requireProject();
      const frame = { title: `Launch ${experiment ?? "an experiment"}`, assets: ["form.css", "form.js"] };
      if (!experiment) return page(context, frame, h(ExperimentPicker, readCatalog(project)));
      const earlier = from ? (await reader.load(reader.find(from))).run.params : undefined;
      const form = await readForm(new URL(request.url).searchParams, earlier);
      return page(context, frame, h(RunFormView, { form, allowed: context.access.hasToken(request) }));
    })
    .post("/launch", async ({ request }) => submit(await sent(request)), { parse: "none" })
    .post(
      "/launch/command",
      async ({ request }) => fragment(h(EquivalentCommand, { form: await readForm(await sent(request)) })),
      { parse: "none" },
    );
}
