// What each release offered to programs must still be there, with the same types.
import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "../package.json";
import { interfaceOf } from "../scripts/interface";
import { executable, Sandbox } from "./support/sandbox";

const FIXTURES = join(import.meta.dir, "fixtures/interface");
const releases = readdirSync(FIXTURES);
let described: ReturnType<typeof interfaceOf> | undefined;
const current = () => (described ??= interfaceOf(executable));

/** Each path under a schema, with the types and the fixed values that it allows, and whether it must be there. */
function fieldsOf(schema, path: string, into = new Map(), required = true) {
  const field = into.getOrInsert(path, { types: new Set(), values: new Set(), required });
  // 0.1.0 described each whole number as that, or its digits as text. Requests may still send either.
  const options = (schema.anyOf ?? schema.oneOf ?? schema.allOf ?? []).filter(({ format }) => format !== "integer");
  for (const option of options) fieldsOf(option, path, into, required);
  for (const type of options.length > 0 ? [] : [schema.type ?? "any"].flat()) field.types.add(type);
  for (const value of schema.enum ?? (schema.const === undefined ? [] : [schema.const])) field.values.add(value);
  for (const [name, inner] of Object.entries(schema.properties ?? {}))
    fieldsOf(inner, `${path}.${name}`, into, options.length === 0 && (schema.required?.includes(name) ?? false));
  if (schema.items) fieldsOf(schema.items, `${path}[]`, into, false);
  return into;
}

function routesOf({ paths }) {
  const [inputs, outputs] = [new Map(), new Map()];
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { parameters = [], requestBody, responses = {} }] of Object.entries(methods as object)) {
      const route = `${method} ${path.replace(/\{.*?\}/g, "{}")}`;
      fieldsOf({}, route, outputs);
      for (const { name, schema, required = false } of parameters.filter((one) => one.in === "query"))
        fieldsOf({ type: "string", enum: schema.enum }, `${route} ?${name}`, inputs, required);
      const body = requestBody?.content["application/json"]?.schema;
      if (body) fieldsOf(body, `${route} body`, inputs);
      for (const [status, { content }] of Object.entries(responses as object))
        fieldsOf(content?.["application/json"]?.schema ?? {}, `${route} ${status} reply`, outputs);
    }
  }
  return { inputs, outputs };
}

const covers = (wide: Set<string>, narrow: Set<string>) =>
  wide.has("any") || [...narrow].every((type) => wide.has(type) || (type === "integer" && wide.has("number")));

function routeBreaks(before, after) {
  const [old, now] = [routesOf(before), routesOf(after)];
  const breaks: string[] = [];
  for (const [path, was] of old.inputs) {
    const is = now.inputs.get(path);
    if (!is) breaks.push(`${path} is gone`);
    else if (!covers(is.types, was.types)) breaks.push(`${path} took ${[...was.types]}, and now ${[...is.types]}`);
    else if (is.values.size > 0 && !is.values.isSupersetOf(was.values)) breaks.push(`${path} takes fewer values`);
  }
  for (const [path, { required }] of now.inputs) {
    const parent = path.replace(/(\.| \?)[^.?]*$/, "");
    const wasAsked = parent !== path && (old.inputs.has(parent) || old.outputs.has(parent));
    if (required && wasAsked && !old.inputs.get(path)?.required) breaks.push(`${path} is now required`);
  }
  for (const [path, was] of old.outputs) {
    const is = now.outputs.get(path);
    if (!is) breaks.push(`${path} is gone`);
    else if (!covers(was.types, is.types)) breaks.push(`${path} was ${[...was.types]}, and is ${[...is.types]}`);
    else if (was.required && !is.required) breaks.push(`${path} may now be absent`);
  }
  return breaks;
}

function commandBreaks(before, after) {
  return Object.entries(before).flatMap(([name, { arguments: was, flags }]: [string, never]) => {
    if (!after[name]) return `${name} is gone`;
    const [fewest, most] = after[name].arguments;
    const changed = Object.keys(flags).filter((flag) => after[name].flags[flag] !== flags[flag]);
    const fits = fewest <= was[0] && (most ?? Number.POSITIVE_INFINITY) >= (was[1] ?? Number.POSITIVE_INFINITY);
    return [
      ...changed.map((flag) => `${name} ${flag} is gone or changed`),
      ...(fits ? [] : [`${name} takes other arguments`]),
    ];
  });
}

test("this version's interface is kept", () => {
  expect(releases).toContain(`${version}.json`);
});

describe.each(releases)("%s", (release) => {
  const kept = () => Bun.file(join(FIXTURES, release)).json();

  test("every command and flag is there", async () => {
    expect(commandBreaks((await kept()).commands, (await current()).commands)).toEqual([]);
  });

  test("every route takes what it took, and gives what it gave", async () => {
    expect(routeBreaks((await kept()).openapi, (await current()).openapi)).toEqual([]);
  });

  test("real replies and exports have every field that they had", async () => {
    const now = (await current()).replies;
    const gone = Object.entries((await kept()).replies).flatMap(([asked, paths]) =>
      (paths as string[]).filter((path) => !now[asked]?.includes(path)).map((path) => `${asked}: ${path}`),
    );
    expect(gone).toEqual([]);
  });
});

test("a request's body may give its numbers as text", async () => {
  const box = new Sandbox();
  box.experiment("e", "true");
  const server = await box.serve();
  const { batch } = await (await server.post("/api/v1/runs", { experiment: "e", replicates: "2", seed: "7" })).json();
  expect((await box.json(["wait", batch])).runs.map(({ seed }) => seed)).toEqual([7, 8]);
});

test("a lost flag, a lost route and a changed type would each be noticed", async () => {
  const before = await Bun.file(join(FIXTURES, "0.1.0.json")).json();
  const after = structuredClone(before);
  delete after.commands["trialbook search start"].flags["--budget"];
  delete after.openapi.paths["/api/v1/diff"];
  after.openapi.paths["/api/v1/compare"].get.responses[200].content["application/json"].schema.properties.winner = {
    type: "number",
  };
  expect(commandBreaks(before.commands, after.commands)).toEqual([
    "trialbook search start --budget is gone or changed",
  ]);
  expect(routeBreaks(before.openapi, after.openapi)).toEqual(
    expect.arrayContaining(["get /api/v1/diff is gone", expect.stringMatching(/reply.winner was .*, and is number/)]),
  );
});
