import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { readTableSoFar } from "../../src/reports/csv-table";
import { Thinner } from "../../src/reports/thinning";
import { Sandbox } from "../support/sandbox";

function read(
  content: string | Uint8Array,
  {
    growing = false,
    live = growing,
    ...block
  }: { growing?: boolean; live?: boolean; decimal?: "comma" | "point" } = {},
) {
  const box = new Sandbox();
  box.write({ "a.csv": content });
  const path = join(box.project, "a.csv");
  return readTableSoFar({ path, size: statSync(path).size, growing }, { x: "step", y: ["val_loss"], ...block }, live);
}

const clean = "step,note,val_loss\n1,a,1.125\n2,b,\n3000,c,-0.5\n";

test.each([
  ["clean", clean],
  ["a BOM and CRLF", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
  ["CR alone", clean.replaceAll("\n", "\r")],
  ["no last newline", clean.trim()],
  ["Windows-1252 in other columns", Buffer.from(clean.replace("note", "Zeit (µs)").replace(",a,", ",é,"), "latin1")],
  ["tabs", clean.replaceAll(",", "\t")],
  ["semicolons", `sep=;\n${clean.replaceAll(",", ";")}`],
  ["decimal commas, grouped", "step;note;val_loss\n1;a;1,125\n2;b;\n3.000;c;-0,5\n"],
  ["quoted decimal commas", 'step,note,val_loss\r\n1,"a,\r\n""b""","1,125"\r\n2,b,""\r\n3 000,c,"−0,5"\r\n'],
  ["grouped thousands", clean.replace("3000", '"3,000"')],
  ["blank rows and a title", `Loss by step,,\n\n,,\n${clean.replaceAll("\n", ",\n,,\n\n")}`],
  ["another case and spacing", clean.replace("step,note,val_loss", " STEP ,Note, Val Loss")],
])("%s gives the same points", async (_name, text) => {
  const points = [
    [1, 1.125],
    [2, Number.NaN],
    [3000, -0.5],
  ];
  expect((await read(text)).points).toEqual(points);
});

test.each([
  ["Title\nstep;val_los\n1;2\n", 'row 2: no column "val_loss"'],
  ["step,Val Loss,VAL_LOSS\n1,2,3\n", "could be column 2 or 3"],
  ["step;val_loss\n1;1,250\n", 'row 2: "1,250" is ambiguous'],
  ["step;val_loss\n1;0,5\n2;0.5\n", 'row 3: "0.5" in column "val_loss" is not a finite number with a decimal comma'],
  ["step,val_loss\n1,0,5\n", "row 2: there are 3 cells under a header of 2"],
  ["step,val_loss\n2,1\n\n2,1\n", 'row 4: "step" must rise'],
  ["step,val_loss\n,1\n", 'row 2: "" in column "step"'],
  ['step,val_loss,note\n1,1,"open\n2,1,a\n', "row 2: a quote is not closed"],
  [`step,val_loss,note\n1,1,"${"a\n".repeat(700_000)}`, "row 2: the row is over the limit"],
  [Buffer.from("step,val_löss\n1,2\n", "latin1"), "row 1: the file is not UTF-8"],
  [Buffer.from("step,val_loss\n1\u00a0000,2\n", "latin1"), "row 2: the file is not UTF-8"],
  [Buffer.from(clean, "utf16le"), "not UTF-8"],
  ...["NaN", "Infinity", "1e999", "0x10", "5%", "-", "."].map((cell) => [
    `step,val_loss\n1,${cell}\n`,
    "not a finite number",
  ]),
])("case %# is refused with its cause", async (text, cause) => {
  await expect(read(text)).rejects.toThrow(cause as string);
});

test("the block's decimal setting settles a doubt, and an exact name wins over a near one", async () => {
  expect((await read("step;val_loss\n1;1,250\n", { decimal: "comma" })).points).toEqual([[1, 1.25]]);
  expect((await read("step;val_loss\n1;1,250\n", { decimal: "point" })).points).toEqual([[1, 1250]]);
  expect((await read("step,Val_Loss,val_loss\n1,2,3\n")).points).toEqual([[1, 3]]);
});

test("an empty file has no rows, and a growing one's unfinished line is left out", async () => {
  for (const text of ["", "\n", "step,va", "step,val_loss\n"])
    expect((await read(text, { growing: true })).count).toBe(0);
  expect((await read("step,val_loss\n1,2\n2,1e", { growing: true })).points).toEqual([[1, 2]]);
});

test("a long file keeps its ends, its spike and its gap, and its latest 100 rows as written", async () => {
  const value = (step: number) => (step === 12_345 ? "99" : step === 23_456 ? "" : "0.50");
  const rows = Array.from({ length: 30_050 }, (_, step) => `${step},"é\n${step}",${value(step)}\r\n`);
  const { count, points, latest } = await read(`step,note,val_loss\r\n${rows.join("")}`);
  expect(count).toBe(30_050);
  for (const point of [
    [0, 0.5],
    [12_345, 99],
    [23_456, Number.NaN],
    [30_049, 0.5],
  ])
    expect(points).toContainEqual(point);
  expect(latest).toEqual(Array.from({ length: 100 }, (_, at) => [String(29_950 + at), "0.50"]));
});

test("thinning keeps at most 512 rows, in order, with every column's extremes", async () => {
  const sizes = fc.record({ count: fc.integer({ min: 1, max: 20_000 }), lines: fc.integer({ min: 1, max: 8 }) });
  const property = fc.property(sizes, ({ count, lines }) => {
    const cell = (x: number, line: number) => ((x + line) % 97 === 96 ? Number.NaN : Bun.hash.crc32(`${x} ${line}`));
    const rows = Array.from({ length: count }, (_, x) => [
      x,
      ...Array.from({ length: lines }, (_, line) => cell(x, line)),
    ]);
    const thinner = new Thinner(lines);
    for (const row of rows) thinner.add(row);
    const kept = thinner.finish();
    expect(count <= 512 ? kept.length === count : kept.length <= 512).toBe(true);
    expect(kept).toEqual(kept.toSorted((a, b) => Number(a[0]) - Number(b[0])));
    for (let column = 0; column <= lines; column++) {
      const [all, some] = [rows, kept].map((list) => {
        const values = list.map((row) => row[column] as number).filter(Number.isFinite);
        return [Math.min(...values), Math.max(...values)];
      });
      expect(some).toEqual(all);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test("a page reads a last line with no ending as the snapshot does, unless it is not yet a row", async () => {
  expect(await read(clean.trim(), { live: true })).toEqual(await read(clean.trim()));
  expect(await read(clean.trim(), { live: true })).toMatchObject({ count: 3, unended: "read" });
  expect(await read(`${clean}30`, { live: true })).toMatchObject({ count: 3, unended: "left out" });
  await expect(read(`${clean}30`)).rejects.toThrow("must rise");
  await expect(read(`${clean}30\n4000,d,1`, { live: true })).rejects.toThrow("must rise");
});
