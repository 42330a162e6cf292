// The form that creates an experiment.
import { type AnyElysia, Elysia, t } from "elysia";
import { h } from "preact";
import { NewExperimentForm, type NewFormProps } from "../../../views/catalog/form";
import { serverLinks } from "../../../views/catalog/links";
import { branchExperiment } from "../../app/catalog/new";
import type { Project } from "../../catalog/project/project";
import { failureOf } from "../../reports/failure";
import type { WebContext } from "../context";
import { page } from "../respond";
import { catalogFrame } from "./refresh";

const field = t.Optional(t.String());

export function createRoutes(context: WebContext, project: Project): AnyElysia {
  const form = (props: NewFormProps, status?: number): Response =>
    page(context, catalogFrame("New experiment"), h(NewExperimentForm, props), status);
  return new Elysia()
    .get("/new-experiment", ({ query: { based_on } }) => form({ based_on, copy: based_on && "on" }), {
      query: t.Object({ based_on: field }),
    })
    .post(
      "/experiments",
      ({ body }) => {
        try {
          const { id } = branchExperiment(project, context.home, {
            slug: body.slug.trim(),
            title: body.title?.trim() || undefined,
            basedOn: body.based_on?.split(/[\r\n]+/).filter((line) => line.trim() !== ""),
            copy: body.copy !== undefined,
            plain: body.plain !== undefined,
          });
          return new Response(null, { status: 303, headers: { location: context.base + serverLinks.experiment(id) } });
        } catch (error) {
          return form({ ...body, failure: failureOf(error) }, 422);
        }
      },
      { body: t.Object({ slug: t.String(), title: field, based_on: field, copy: field, plain: field }) },
    );
}
