import { expect, test } from "bun:test";
import { h } from "preact";
import { render } from "preact-render-to-string";
import { Confirmations } from "../../views/searches/scores";

test("a close win on fresh seeds does not read as two equal lists", () => {
  const scores = { scores: [2.635983], incumbent_scores: [2.635977], gain: 6e-6, noise: 0 };
  const confirmations = [{ trial_index: 0, against: "c1", accepted: true, ...scores }];
  expect(render(h(Confirmations, { candidate: { confirmations } }))).toContain("scored 2.635983; c1 scored 2.635977.");
});
