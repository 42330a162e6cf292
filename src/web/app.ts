// The Elysia app: the guard first, then each area's routes.
import { type AnyElysia, Elysia } from "elysia";
import { TrialbookError } from "../system/errors";
import { adbRoutes } from "./adb/routes";
import { addressRules } from "./addresses";
import { assetRoutes } from "./assets";
import { batchRoutes } from "./batches/routes";
import { catalogRoutes } from "./catalog/routes";
import { compareRoutes } from "./compare/routes";
import type { WebContext } from "./context";
import { errorResponse } from "./errors";
import { json, noContent } from "./respond";
import { launchRoutes } from "./runs/form";
import { runRoutes } from "./runs/routes";
import { described } from "./schemas";
import { searchRoutes } from "./searches/routes";

export const MAX_BODY_BYTES = 2_000_000;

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
    .use(runRoutes(context))
    .use(launchRoutes(context))
    .use(adbRoutes(context))
    .use(catalogRoutes(context))
    .use(batchRoutes(context))
    .use(compareRoutes(context))
    .use(searchRoutes(context))
    .post("/demo", async () => noContent({ "hx-redirect": await context.startDemo() }))
    // Loaded on request, to keep the server's start short.
    .get("/api/v1/openapi.json", async () => json((await import("./openapi")).describeApi(app, context.base)), {
      detail: described("This description"),
    });
  return app;
}
