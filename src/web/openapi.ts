// The OpenAPI description, made from the schemas of the routes under /api.
import { toOpenAPISchema } from "@elysiajs/openapi/openapi";
import { type AnyElysia, t } from "elysia";
import { isObject, type JsonObject } from "../system/formats/json";
import { VERSION } from "../system/self";

const errorSchema = t.Object({
  error: t.Object({ code: t.String(), message: t.String(), hint: t.Union([t.String(), t.Null()]) }),
});
const failure = {
  description: "An error, with a hint of the fix",
  content: { "application/json": { schema: errorSchema } },
};
const restOfPath = { name: "path", in: "path", required: true, schema: { type: "string" } };

/** Adds what holds for every route: the token on a write, the form of an error, and a name for a trailing wildcard. */
function completed(path: string, method: string, operation: JsonObject): object {
  const { parameters = [], responses = { 200: { description: "Success" } }, requestBody } = operation;
  const [body] = isObject(requestBody) && isObject(requestBody.content) ? Object.values(requestBody.content) : [];
  return {
    ...operation,
    parameters: [parameters, path.endsWith("*") ? restOfPath : []].flat(),
    requestBody: body && { required: true, content: { "application/json": body } },
    responses: { ...(responses as JsonObject), default: { $ref: "#/components/responses/Error" } },
    security: method === "get" ? [{}, { token: [] }] : [{ token: [] }],
  };
}

export function describeApi(app: AnyElysia, base: string): object {
  const { paths } = toOpenAPISchema(app, { paths: [/^(?!\/api\/)/], staticFile: false });
  const described = Object.entries(paths as Record<string, Record<string, JsonObject>>).map(([path, methods]) => [
    path.replace(/\*$/, "{path}"),
    Object.fromEntries(
      Object.entries(methods).map(([method, operation]) => [method, completed(path, method, operation)]),
    ),
  ]);
  return {
    openapi: "3.1.2",
    info: { title: "Trialbook", version: VERSION },
    servers: [{ url: base.slice(0, -1) || "/" }],
    paths: Object.fromEntries(described),
    components: { responses: { Error: failure }, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
