import { type AnyElysia, Elysia } from "elysia";
import type { WebContext } from "../context";
import { runApi } from "./api";
import { listRoutes } from "./list";
import { runPages } from "./pages";

export function runRoutes(context: WebContext): AnyElysia {
  return new Elysia().use(listRoutes(context)).use(runApi(context)).use(runPages(context));
}
