import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const root = join(import.meta.dir, "..");

/** Imports point down this list only. */
const layers = [
  ["src/main.ts", "src/cli/"],
  ["src/web/"],
  ["src/app/", "src/reports/"],
  ["src/runner/", "src/query/", "src/search/"],
  ["src/catalog/", "src/runs/"],
  ["src/system/", "src/stats/"],
  ["views/"],
];
const apart = ["src/runner/", "src/query/", "src/search/"];

const folderOf = (path: string) => layers.flat().find((folder) => path.startsWith(folder));
const depthOf = (path: string) => layers.findIndex((layer) => layer.some((folder) => path.startsWith(folder)));

/** The imports of `source` that break the rule. Those of types alone are not seen by the scanner. */
function violations(path: string, source: string) {
  const imports = new Bun.Transpiler({ loader: path.endsWith("x") ? "tsx" : "ts" }).scanImports(
    source.replace(/^#!.*/, ""),
  );
  return imports
    .filter((found) => found.path.startsWith(".") && !found.path.endsWith("package.json"))
    .map((found) => relative(root, join(root, dirname(path), found.path)))
    .filter((target) => {
      const sideways =
        folderOf(path) !== folderOf(target) && [path, target].every((end) => apart.includes(folderOf(end) ?? ""));
      return sideways || depthOf(target) < depthOf(path);
    });
}

const sources = [...new Bun.Glob("{src,views}/**/*.{ts,tsx}").scanSync(root)].filter((path) => !path.endsWith(".d.ts"));
const read = (path: string) => readFileSync(join(root, path), "utf8");

test("every source file is in a layer, and imports only from its own or a lower one", () => {
  expect(sources.length).toBeGreaterThan(50);
  expect(sources.filter((path) => depthOf(path) === -1)).toEqual([]);
  expect(sources.flatMap((path) => violations(path, read(path)).map((target) => `${path} -> ${target}`))).toEqual([]);
});

test("the check sees upward, sideways and lazy imports, and lets types through", () => {
  expect(violations("src/runs/a.ts", 'import { b } from "../web/b"; b();')).toEqual(["src/web/b"]);
  expect(violations("src/runner/a.ts", 'await import("../query/b");')).toEqual(["src/query/b"]);
  expect(violations("views/a.tsx", 'import { b } from "../src/system/b"; b();')).toEqual(["src/system/b"]);
  expect(violations("views/a.tsx", 'import type { B } from "../src/runs/b";')).toEqual([]);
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
