// The Elysia app: the guard first, then each area's routes.
import { type AnyElysia, Elysia } from "elysia";
import { TrialbookError } from "../system/errors";
import { addressRules } from "./addresses";

import { answer } from "./api/route";
import { apiRoutes, OPENAPI_PATH } from "./api/routes";
import { assetRoutes } from "./assets";
import { catalogPages } from "./catalog/routes";
import { comparePages } from "./compare/routes";
import type { WebContext } from "./context";
import { errorResponse } from "./errors";
import { json, noContent } from "./respond";
import { batchPages } from "./runs/batch";
import { chartPages } from "./runs/charts";
import { runFormRoutes } from "./runs/form";
import { notesPages } from "./runs/notes";
import { runPages } from "./runs/pages";
import { workspacePages } from "./runs/workspace/page";
import { searchPages } from "./searches/pages";
import { MAX_BODY_BYTES } from "./threads/relay";

function guard(context: WebContext, request: Request): Response | undefined {
  const signedIn = context.access.check(request);
  if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES) {
    throw new TrialbookError("too_large", "the request's body is over the limit of 2 MB", "Send less at a time.");
  }
  return signedIn;
}

export async function createApp(context: WebContext): Promise<AnyElysia> {
  const app: AnyElysia = new Elysia()
    .onError({ as: "global" }, ({ request, error }) => errorResponse(context, request, error))
    .onRequest(({ request }) => guard(context, request))
    .use(await assetRoutes())
    .use(addressRules())
    .use(workspacePages(context))
    .use(chartPages(context))
    .use(notesPages(context))
    .use(runPages(context))
    .use(runFormRoutes(context))
    .use(catalogPages(context))
    .use(batchPages(context))
    .use(comparePages(context))
    .use(searchPages(context))
    .post("/demo", async () => noContent({ "hx-redirect": await context.startDemo() }))
    .get(OPENAPI_PATH, async () => json(await (await import("./api/openapi")).describeApi(context.base)));
  for (const route of apiRoutes) {
    app.route(
      route.method.toUpperCase(),
      route.path,
      ({ request, params }) => answer(route, { context, request, params: params ?? {} }),
      { parse: "none" },
    );
  }
  return app;
}
