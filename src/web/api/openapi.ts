// The OpenAPI description, made from the routes' operations.

import { z } from "zod";
import { operation } from "../../app/operation";
import { anyObject, download, storedFile, string, stringOrNull } from "../../app/reply";
import { schemaOf } from "../../app/schema";
import { VERSION } from "../../system/self";
import type { ApiRoute } from "./route";
import { openFields, pathNames, takesJson } from "./route";
import { apiRoutes, OPENAPI_PATH } from "./routes";

const failure = z.object({ error: z.object({ code: string, message: string, hint: stringOrNull }) });

const asJson = (schema: z.ZodType): object => ({ "application/json": { schema: schemaOf(schema) } });

async function describeRoute(route: ApiRoute): Promise<object> {
  const first = await route.operation();
  const all = route.or ? [first, await route.or.operation()] : [first];
  const fields = all.flatMap((one) =>
    openFields(route, one).map((name): [string, z.ZodType] => [name, one.input.shape[name]]),
  );
  // Either operation may be meant, so no field is sure to be needed.
  const open = z.object(Object.fromEntries(fields.map(([name, field]) => [name, route.or ? field.optional() : field])));
  const { properties = {}, required = [] } = schemaOf(open);
  const inPath = pathNames(route).map((name) => ({
    name,
    in: "path",
    required: true,
    schema: schemaOf(first.input.shape[name] ?? string),
  }));
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  const replies = all.map(({ reply }) => reply).filter((reply) => reply !== download && reply !== storedFile);
  const summary = all.map((one) => one.summary).join(". Or: ");
  const content = replies[0] && asJson(replies.length > 1 ? z.union(replies) : replies[0]);
  return {
    summary,
    parameters: takesJson(route) ? inPath : [...inPath, ...inQuery],
    requestBody: takesJson(route) ? { required: true, content: asJson(open) } : undefined,
    responses: {
      [route.status ?? 200]: { description: summary, content },
      default: { $ref: "#/components/responses/Error" },
    },
    security: route.method === "get" && !route.needsToken ? [{}, { token: [] }] : [{ token: [] }],
  };
}

export async function describeApi(base: string): Promise<object> {
  const paths: Record<string, Record<string, object>> = {};
  const itself = operation({ summary: "This description", input: z.object({}), reply: anyObject, run: () => ({}) });
  for (const route of [...apiRoutes, { method: "get", path: OPENAPI_PATH, operation: async () => itself } as const]) {
    const path = route.path.replace(/:(\w+)/g, "{$1}").replace("*", "{path}");
    // Generated clients name their methods by these.
    const words = route.path
      .split("/")
      .slice(1)
      .map((word) =>
        word.replace(/^:(.)|^(.)/, (_, name, plain) => (name ? `By${name.toUpperCase()}` : plain.toUpperCase())),
      );
    paths[path] = {
      ...paths[path],
      [route.method]: { operationId: route.method + words.join(""), ...(await describeRoute(route)) },
    };
  }
  return {
    openapi: "3.1.2",
    info: { title: "Trialbook", version: VERSION },
    servers: [{ url: base.slice(0, -1) || "/" }],
    paths,
    components: {
      responses: { Error: { description: "An error, with a hint of the fix", content: asJson(failure) } },
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}
