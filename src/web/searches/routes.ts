import { type AnyElysia, Elysia } from "elysia";
import type { WebContext } from "../context";
import { searchApi } from "./api";
import { searchControl } from "./control";
import { searchPages } from "./pages";

export function searchRoutes(context: WebContext): AnyElysia {
  return new Elysia().use(searchApi(context)).use(searchControl(context)).use(searchPages(context));
}
