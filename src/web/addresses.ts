// What holds for the address of every route.
import { type AnyElysia, Elysia } from "elysia";
import { TrialbookError } from "../system/errors";

/** Applies to the routes that are added after it. */
export function addressRules(): AnyElysia {
  return new Elysia().onTransform({ as: "global" }, ({ path, params }) => {
    // Elysia gives null for a part that it cannot decode.
    if (Object.values(params ?? {}).includes(null as never)) {
      throw new TrialbookError("usage", `${path} is not percent-encoded UTF-8`, "Write a % in a name as %25.");
    }
  });
}
