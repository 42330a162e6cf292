// One of the calls that we answer, with the fields that it reads.
import { z } from "zod";
import { checked, MlflowError } from "./protocol";
import type { TrackedRun } from "./tracked-run";
import type { Tracker } from "./tracker";

/** `request` is the body or the query. Returning nothing is the empty reply. */
export type Call = (tracker: Tracker, request: Record<string, unknown>) => unknown;

export function call<Shape extends z.ZodRawShape>(
  fields: Shape,
  answer: (tracker: Tracker, request: z.output<z.ZodObject<Shape>>) => unknown,
): Call {
  const shape = z.object(fields);
  return (tracker, request) => answer(tracker, checked(shape, request));
}

export function runCall<Shape extends z.ZodRawShape>(
  fields: Shape,
  answer: (run: TrackedRun, request: z.output<z.ZodObject<Shape>>) => unknown,
): Call {
  const shape = z.object(fields);
  return (tracker, request) => {
    const id = request.run_id ?? request.run_uuid;
    if (typeof id !== "string") throw new MlflowError("INVALID_PARAMETER_VALUE", "run_id is missing");
    return answer(tracker.run(id), checked(shape, request));
  };
}
