// The Elysia app: the guard first, then each area's routes.
import { type AnyElysia, Elysia } from "elysia";
import { TrialbookError } from "../system/errors";
import { assetRoutes } from "./assets";
import { catalogRoutes } from "./catalog/routes";
import type { WebContext } from "./context";
import { errorResponse } from "./errors";
import { noContent } from "./respond";
import { runRoutes } from "./runs/routes";

export const MAX_BODY_BYTES = 2_000_000;

function guard(context: WebContext, request: Request): Response | undefined {
  const signedIn = context.access.check(request);
  if (Number(request.headers.get("content-length")) > MAX_BODY_BYTES) {
    throw new TrialbookError("too_large", "the request's body is over the limit of 2 MB", "Send less at a time.");
  }
  return signedIn;
}

export async function createApp(context: WebContext): Promise<AnyElysia> {
  return new Elysia()
    .onError({ as: "global" }, ({ request, error }) => errorResponse(context, request, error))
    .onRequest(({ request }) => guard(context, request))
    .use(await assetRoutes())
    .use(runRoutes(context))
    .use(catalogRoutes(context))
    .post("/demo", async () => noContent({ "hx-redirect": await context.startDemo() }));
}
