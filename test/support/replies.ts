import { expect } from "bun:test";
import { apiRoutes } from "../../src/web/api/routes";

/** Fails unless the reply at `address` fits its operation's schema and has no field that the schema lacks. */
export async function expectDescribed(server: { get(path: string): Promise<Response> }, address: string) {
  const [pathname] = address.split("?");
  const route = apiRoutes.find(
    ({ method, path }) => method === "get" && new URLPattern({ pathname: path }).test({ pathname }),
  );
  const { reply } = await route.operation();
  const sent = await (await server.get(address)).json();
  const { data, error } = reply.safeParse(sent);
  expect([address, error?.issues, data]).toEqual([address, undefined, sent]);

  const { paths } = await (await server.get("/api/v1/openapi.json")).json();
  const { schema } = paths[route.path.replace(/:(\w+)/g, "{$1}")].get.responses[200].content["application/json"];
  expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(Object.keys(sent)));
}
