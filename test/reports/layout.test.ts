import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { layOut } from "../../src/reports/layout";

const catalogOf = (parents: number[][]) => parents.map((list, id) => ({ id: `${id}`, based_on: list.map(String) }));

test("in any graph no two nodes overlap, and each edge rises unless it closes a cycle", async () => {
  const graphs = fc.array(fc.array(fc.nat(30), { maxLength: 3 }), { maxLength: 25, size: "max" });
  const property = fc.property(graphs, (parents) => {
    const { places, edges, columns, rows } = layOut(catalogOf(parents));
    expect(places.length).toBe(new Set([...parents.keys(), ...parents.flat()]).size);
    expect(edges.length).toBe(parents.flatMap((list) => [...new Set(list)]).length);
    for (const a of places) {
      expect(a.row >= 0 && a.row < rows && a.column >= 0 && a.column <= columns - 1).toBe(true);
      expect(places.filter((b) => a.row === b.row && Math.abs(a.column - b.column) < 1)).toEqual([a]);
    }
    const row = (id: string) => places.find((place) => place.id === id)?.row as number;
    expect(edges.filter(({ parent, child, cycle }) => !cycle && row(child) >= row(parent))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("children are centred over their parent, and a family is as wide as its fullest row", () => {
  const columns = layOut(catalogOf([[], [0], [0], [0]])).places.map(({ id, column }) => `${id}@${column}`);
  expect(columns).toEqual(["0@1", "3@0", "2@1", "1@2"]);
  const bush = Array.from({ length: 1023 }, (_, id) => (id === 0 ? [] : [(id - 1) >> 1]));
  expect(layOut(catalogOf(bush))).toMatchObject({ columns: 512, rows: 10 });
});

test("only a real cycle is marked, and a very long line fits on the stack", () => {
  const cycles = (parents: number[][]) => layOut(catalogOf(parents)).edges.filter(({ cycle }) => cycle).length;
  expect([cycles([[1, 2], [3], [3], []]), cycles([[1], [2], [0]]), cycles([[0]])]).toEqual([0, 1, 1]);
  const line = Array.from({ length: 20_000 }, (_, id) => (id === 0 ? [] : [id - 1, 0]));
  expect(layOut(catalogOf(line))).toMatchObject({ columns: 1, rows: 20_000 });
});
