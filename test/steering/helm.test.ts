import { expect, test } from "bun:test";
import { Helm } from "../../src/app/steering/helm";

test("a batch does not end on a choice during which its last run ended", async () => {
  const decisions = [];
  const pending = new Set(["last"]);
  const course = {
    batch: { runs: [] },
    steering: {},
    slots: [],
    pending,
    decide: (decision) => decisions.push(decision),
  };
  const choose = async () =>
    pending.delete("last") ? { slots: [] } : { slots: [], ending: { ending: "winner", reason: "" } };
  const helm = new Helm(course, { choose });
  await helm.advance("run");
  expect(decisions).toEqual([]);
  await helm.advance("run");
  expect(decisions).toMatchObject([{ type: "end", ending: "winner" }]);
});
