// Operations' schemas as JSON Schema, for the faces that describe themselves to programs.

import { z } from "zod";

export function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  // As an input, so that no object is closed: later versions add fields.
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return rest;
}
