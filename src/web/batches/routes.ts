import { type AnyElysia, Elysia } from "elysia";
import type { WebContext } from "../context";

export function batchRoutes(_context: WebContext): AnyElysia {
  return new Elysia();
}
