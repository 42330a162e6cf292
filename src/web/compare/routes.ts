import { type AnyElysia, Elysia } from "elysia";
import type { WebContext } from "../context";

export function compareRoutes(_context: WebContext): AnyElysia {
  return new Elysia();
}
