import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const root = join(import.meta.dir, "..");

/** Imports point down this list only, types included. */
const layers = [
  ["src/main.ts", "src/cli/"],
  ["src/web/", "src/mcp/"],
  ["views/"],
  ["src/app/"],
  ["src/reports/", "src/runner/", "src/query/", "src/search/", "src/loggers/"],
  ["src/catalog/", "src/runs/", "src/source/"],
  ["src/system/", "src/stats/", "src/text/"],
];

/** The only imports between two folders of one layer, each with its reason. */
const sideways: Record<string, string> = {
  "src/main.ts -> src/cli/": "the entry point starts the command line",
  "src/reports/ -> src/query/": "a report's blocks show runs and comparisons",
  "src/runner/ -> src/loggers/": "a run captures what its workload logs through other tools",
  "src/search/ -> src/runner/": "the command of a search on a tree reports its metric as a run does",
  "src/runs/ -> src/catalog/": "a batch's record holds the workload and settings that it was given",
  "src/source/ -> src/catalog/": "a workload says what belongs to its source",
  "src/source/ -> src/runs/": "frozen sources are stored in the home",
  "src/stats/ -> src/system/": "a named stream of random numbers starts from a hash",
  "src/text/ -> src/system/": "values are shown as exact JSON",
};

const folderOf = (path: string) => layers.flat().find((folder) => path.startsWith(folder));
const depthOf = (path: string) => layers.findIndex((layer) => layer.some((folder) => path.startsWith(folder)));
const read = (path: string) => readFileSync(join(root, path), "utf8");
const sources = [...new Bun.Glob("{src,views}/**/*.{ts,tsx}").scanSync(root)].filter((path) => !path.endsWith(".d.ts"));

/** The source files that `source` names. Bun's own scanner is not used, since it leaves out imports of types. */
function importsOf(path: string, source: string) {
  return [...source.matchAll(/\b(?:from|import) ?\(?\s*"(\.[^"]*)"/g)]
    .map(([, target]) => relative(root, join(root, dirname(path), target)))
    .flatMap((target) => sources.filter((file) => file === `${target}.ts` || file === `${target}.tsx`));
}

function isAllowed(from: string, to: string) {
  if (depthOf(from) !== depthOf(to)) return depthOf(from) < depthOf(to);
  return folderOf(from) === folderOf(to) || `${folderOf(from)} -> ${folderOf(to)}` in sideways;
}

/** One cycle for each import that closes one. */
function cyclesIn(graph: Map<string, string[]>) {
  const [cycles, done] = [[] as string[], new Set<string>()];
  const visit = (path: string, trail: string[]) => {
    if (trail.includes(path)) cycles.push([...trail.slice(trail.indexOf(path)), path].join(" -> "));
    else if (!done.has(path)) {
      for (const target of new Set(graph.get(path))) visit(target, [...trail, path]);
      done.add(path);
    }
  };
  for (const path of graph.keys()) visit(path, []);
  return cycles;
}

const graph = new Map(sources.map((path) => [path, importsOf(path, read(path))]));
const edges = [...graph].flatMap(([from, targets]) => targets.map((to) => [from, to]));

test("every source file is in a layer, and imports only from a lower one or a listed neighbour", () => {
  expect(edges.length).toBeGreaterThan(sources.length);
  expect(sources.filter((path) => depthOf(path) === -1)).toEqual([]);
  expect(edges.filter(([from, to]) => !isAllowed(from, to)).map((edge) => edge.join(" -> "))).toEqual([]);
});

test("every listed neighbour is used, and no two folders import each other", () => {
  const used = new Set(edges.map((edge) => edge.map(folderOf).join(" -> ")));
  expect(Object.keys(sideways).filter((pair) => !used.has(pair))).toEqual([]);
  const pairs = Object.keys(sideways).map((pair) => pair.split(" -> "));
  const folders = layers
    .flat()
    .map((folder) => [folder, pairs.filter(([from]) => from === folder).map(([, to]) => to)]);
  expect(cyclesIn(new Map(folders))).toEqual([]);
});

test("no file imports itself through others, even for a type", () => {
  expect(cyclesIn(graph)).toEqual([]);
});

test("the checks see upward, sideways, lazy and type imports, and cycles", () => {
  const source = 'import type { A } from "../web/app"; await import("../query/queries"); export * from "../runs/home";';
  const allowed = importsOf("src/runner/a.ts", source).map((to) => [to, isAllowed("src/runner/a.ts", to)]);
  expect(Object.fromEntries(allowed)).toEqual({
    "src/web/app.ts": false,
    "src/query/queries.ts": false,
    "src/runs/home.ts": true,
  });
  expect(isAllowed("src/app/a.ts", "views/layout.tsx")).toBe(false);
  expect(cyclesIn(new Map(Object.entries({ a: ["b"], b: ["c"], c: ["b"] })))).toEqual(["b -> c -> b"]);
});

test("a type's name has one meaning", () => {
  const named = sources.flatMap((path) =>
    [...read(path).matchAll(/^export (?:interface|type|class) (\w+)/gm)].map(([, name]) => ({ name, path })),
  );
  const twice = [...Map.groupBy(named, ({ name }) => name).values()].filter((places) => places.length > 1);
  expect(twice.flat()).toEqual([]);
});

test("every view names its JSX runtime, since Bun ignores our tsconfig when started from another folder", () => {
  const pragmas = "/** @jsxRuntime automatic */\n/** @jsxImportSource preact */\n";
  expect(sources.filter((path) => path.endsWith(".tsx") && !read(path).startsWith(pragmas))).toEqual([]);
});

test("no view has an address that starts at the root, which would break under a base path", () => {
  const rooted = /(href|src|action|hx-(get|post|put|delete))"?[=:] ?\{?["`]\//;
  expect(sources.filter((path) => path.startsWith("views/") && rooted.test(read(path)))).toEqual([]);
});

test("every property is awaited, since one that is not cannot fail its test", () => {
  const tests = [...new Bun.Glob("test/**/*.ts").scanSync(root)];
  expect(tests.filter((path) => /(?<!await |return )\bfc\.assert\(/.test(read(path)))).toEqual([]);
});
