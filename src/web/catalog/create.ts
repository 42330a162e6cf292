// The form that creates an experiment.
import { type AnyElysia, Elysia } from "elysia";
import { h } from "preact";
import { z } from "zod";
import { NewExperimentForm, type NewFormProps } from "../../../views/catalog/form";
import { serverLinks } from "../../../views/catalog/links";
import { perform } from "../../app/operation";
import { failureOf } from "../../system/errors";
import type { WebContext } from "../context";
import { formOf } from "../request";
import { fragment, noContent, page } from "../respond";
import { catalogFrame } from "./refresh";

const field = z.string().optional();
const sentForm = z.object({ slug: z.string(), title: field, based_on: field, copy: field, plain: field });

export function createRoutes(context: WebContext): AnyElysia {
  const form = (request: Request, props: Omit<NewFormProps, "allowed">, status?: number): Response => {
    const content = h(NewExperimentForm, { ...props, allowed: context.access.hasToken(request) });
    if (request.headers.has("hx-request")) return fragment(content, status);
    return page(context, catalogFrame("New experiment"), content, status);
  };
  return new Elysia()
    .get("/new-experiment", ({ request, query: { based_on } }) => form(request, { based_on, copy: based_on && "on" }))
    .post(
      "/experiments",
      async ({ request }) => {
        const body = await formOf(sentForm, request);
        try {
          const { newExperiment } = await import("../../app/catalog/operations");
          const { id } = await perform(newExperiment, context, {
            slug: body.slug.trim(),
            title: body.title?.trim() || undefined,
            based_on: body.based_on?.split(/[\r\n]+/).flatMap((line) => line.trim() || []),
            copy: body.copy !== undefined,
            plain: body.plain !== undefined,
          });
          const location = context.base + serverLinks.experiment(id);
          if (request.headers.has("hx-request")) return noContent({ "hx-redirect": location });
          return new Response(null, { status: 303, headers: { location } });
        } catch (error) {
          return form(request, { ...body, failure: failureOf(error) }, 422);
        }
      },
      { parse: "none" },
    );
}
