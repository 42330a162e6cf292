// The shapes of MLflow's requests, and its errors.
import { z } from "zod";

const statuses = {
  INVALID_PARAMETER_VALUE: 400,
  BAD_REQUEST: 400,
  PERMISSION_DENIED: 403,
  RESOURCE_DOES_NOT_EXIST: 404,
  ENDPOINT_NOT_FOUND: 404,
};

/** Always a 4xx: the client would retry a 5xx for minutes. */
export class MlflowError extends Error {
  constructor(
    readonly code: keyof typeof statuses,
    message: string,
  ) {
    super(message);
  }

  response(): Response {
    return Response.json({ error_code: this.code, message: this.message }, { status: statuses[this.code] });
  }
}

/** Protobuf's JSON allows a 64-bit integer to be text. */
export const integer = z.union([z.number(), z.string().regex(/^-?\d+$/), z.bigint()]).transform(Number);
export const name = z.string().min(1);
export const pair = z.object({ key: name, value: z.string().default("") });
export const pairs = z.array(pair).default([]);
export const metric = z.object({
  key: name,
  value: z.union([z.number(), z.enum(["NaN", "Infinity", "-Infinity"]), z.bigint()]).transform(Number),
  timestamp: integer,
  step: integer.default(0),
});

export type Pair = z.output<typeof pair>;
export type Metric = z.output<typeof metric>;

export function checked<Shape extends z.ZodType>(shape: Shape, request: unknown): z.output<Shape> {
  const { data, error } = shape.safeParse(request);
  if (!error) return data;
  const [issue] = error.issues;
  throw new MlflowError("INVALID_PARAMETER_VALUE", `${issue?.path.join(".")}: ${issue?.message}`);
}

export function toPairs(values: Map<string, string>): Pair[] {
  return Array.from(values, ([key, value]) => ({ key, value }));
}
