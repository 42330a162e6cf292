// The pages of comparisons and diffs. They are loaded on first use, with the statistics behind them.
import type { AnyElysia } from "elysia";
import { Elysia } from "elysia";
import type { WebContext } from "../context";

const pages = () => import("./pages");

export function comparePages(context: WebContext): AnyElysia {
  return new Elysia()
    .get("/compare", async ({ request }) =>
      (await pages())[request.headers.has("hx-request") ? "resultsPart" : "comparePage"](context, request),
    )
    .get("/compare/curves", async ({ request }) => (await pages()).curvesPart(context, request))
    .get("/compare/instances", async ({ request }) => (await pages()).flipsPage(context, request))
    .post("/compare/top-up", async ({ request }) => (await pages()).startTopUp(context, request), { parse: "none" })
    .post("/compare/race", async ({ request }) => (await pages()).startOfferedRace(context, request), { parse: "none" })
    .get("/diff", async ({ request }) => (await pages()).diffPage(context, request));
}
