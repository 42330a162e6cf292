import { expect, test } from "bun:test";
import { Rounding } from "../../src/query/compare/words";
import { Sandbox } from "../support/sandbox";
import { plant } from "../support/stored-runs";

const among = (...sds: number[]) => new Rounding({ conditions: sds.map((sd) => ({ metrics: { m: { sd } } })) }, "m");

test.each([
  [200, 1.202, 0.001, "1.2020"],
  [200, 523.4, 200, "523"],
  [200, 1.202, null, "1.202"],
  [200, 1.202, 0, "1.202"],
  [200, 0.1 + 0.2, 1e-17, "0.3"],
  [200, 1.00000012, 1e-9, "1.00000012"],
  [0.01, 523.4, 200, "523.400"],
  [0.01, 0.5, null, "0.500"],
  [0.01, 0, 0, "0.000"],
  [0.01, 0.0000123, 0.01, "1.2e-5"],
])("among deviations of %p, %p with its own of %p reads %p", (typical, value, own, text) => {
  expect(among(typical).number(value, own)).toBe(text);
});

test("a paired difference has the decimals of its own interval", () => {
  expect(among(200).change({ difference: 1.202, ci95: [1.2, 1.204] })).toBe("+1.2020 [1.2000, 1.2040]");
});

test("conditions that blow up take no digits from the best, in the terminal, a paper or the workspace", async () => {
  const box = new Sandbox();
  for (const [lr, mean] of [1.202, 1.402, 1e7, 2e7, 3e7].entries()) {
    for (const seed of [1, 2, 3]) {
      const loss = [mean + (seed - 2) * (mean < 2 ? 0.002 : 200)];
      plant(box, { params: { lr }, seed, results: { loss: "min" }, metrics: { loss } });
    }
  }
  expect((await box.ok(["compare"])).stdout).toMatch(/1\.2020 +0\.0020 +\[1\.1970, 1\.2070\]/);
  expect((await box.ok(["compare", "--format", "latex"])).stdout).toMatch(/& 1\.4020 \S+ 0\.0050 &/);
  const server = await box.serve();
  await server.api("/runs");
  expect(await (await server.get("/runs?group=condition")).text()).toMatch(/>1\.2020<small[^>]*>± 0\.0020</);
});
