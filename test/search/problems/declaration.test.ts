import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { paramsText, parseParams } from "../../../src/search/problems/params";
import type { ParamSpace } from "../../../src/stats/space";
import { admits, sampleParams } from "../../../src/stats/space";
import type { TrialbookError } from "../../../src/system/errors";
import { HEAD, problemIn } from "./support";

function refusal(load: () => unknown) {
  try {
    load();
  } catch (error) {
    return `${(error as TrialbookError).message} | ${(error as TrialbookError).hint}`;
  }
  return "accepted";
}

test.each([
  ["higher_is_better: true", /metric is missing \| Add it/],
  ["metric: m", /higher_is_better is missing \| Add it/],
  ["metric: m\nhigher_is_better: yes", /problem.yaml:2: higher_is_better must be true or false/],
  [`${HEAD}lower_is_better: true`, /:4: .* disagree/],
  [`${HEAD}kind: verifier`, /:4: kind .* \| Remove it/],
  [`${HEAD}private: [description.md]`, /:4: private needs score \| Add/],
  [`${HEAD}score: absent.py`, /:4: score: there is no file .*absent.py \| Create it/],
  [`${HEAD}score: verifier.sh\nprivate: [.]`, /:5: private hides all/],
  [`${HEAD}score: ["{pyhton}", x]`, /:4: .* Did you mean "{python}"/],
  ["metric: m\nhigher_is_better: true\nsolution: s.rb\nscore: verifier.sh", /how to start s.rb \| Write run as a list/],
  [`${HEAD}output_artifacts: [../x]`, /:4: output_artifacts.0: .*bare file name/],
  [`${HEAD}baseline_files: {../x: description.md}`, /:4: baseline_files/],
  [`${HEAD}problem_id: a/b`, /:4: "a\/b" cannot be/],
  [`${HEAD}time_limit_s: soon`, /:4: time_limit_s: .* \| Give seconds/],
  [`${HEAD}baseline: .nan`, /:4: baseline: give a score/],
  [`${HEAD}baseline: 0,5`, /:4: baseline: there is no file/],
  [`${HEAD}unit_tests: {root: ., comand: [x]}`, /:4: .*comm?and/],
])("%j is refused with the key and the fix", (yaml, expected) => {
  expect(refusal(problemIn(yaml, {}, "").load)).toMatch(expected);
});

test("a verifier that cannot be started is refused before any search", () => {
  const made = problemIn(HEAD, {}, "");
  chmodSync(join(made.dir, "verifier.sh"), 0o644);
  expect(refusal(made.load)).toContain("Run: chmod +x");
  expect(refusal(problemIn(HEAD, { "verifier.sh": "#!/bin/sh\r\n" }).load)).toContain("Windows line ends");
});

test("older keys, empty keys and Windows text are read, and an unknown key is a warning", () => {
  const yaml =
    "\uFEFFmetric: m\r\nlower_is_better: True\r\nallow_network: true\r\nbaseline:\r\nholdot: true\r\nplot: p.py\r\n";
  const problem = problemIn(yaml, {}, "").load();
  expect(problem).toMatchObject({
    id: "p",
    higherIsBetter: false,
    allowInternet: true,
    baseline: null,
    holdout: false,
  });
  expect(problem.warnings).toEqual([expect.stringMatching(/:5: unknown key "holdot".*Did you mean "holdout"/)]);
});

test.each([
  ["{", "params.json: "],
  ["[]", "expected an object"],
  ["{}", "declares nothing"],
  ['{"a": 1}', 'a: expected an object whose type is "int"'],
  ['{"a-b": {"type": "int", "low": 0, "high": 2, "default": 1}}', "must be an identifier"],
  ['{"a": {"type": "int", "low": 0, "high": 2.5, "default": 1}}', "a:high"],
  ['{"a": {"type": "float", "low": 2, "high": 2, "default": 2}}', "low must be below high"],
  ['{"a": {"type": "float", "low": 0, "high": 2, "log": true, "default": 1}}', "log needs low above 0"],
  ['{"a": {"type": "float", "low": 0, "high": 2, "default": 3}}', "default must be from low to high"],
  ['{"a": {"type": "float", "low": 0, "high": Infinity, "default": 3}}', "a:high"],
  ['{"a": {"type": "categorical", "choices": [1, "1"], "default": 1}}', "of one type"],
  ['{"a": {"type": "categorical", "choices": [1], "default": 2}}', "one of the choices"],
])("the params %s are refused", (text, cause) => {
  expect(parseParams(text)).toEqual({ space: null, error: expect.stringContaining(cause) });
});

test("a sample is in range, on its steps, the same for its seed, and makes a valid file", async () => {
  const bounds = fc.tuple(
    fc.integer({ min: 1, max: 1000 }),
    fc.integer({ min: 1, max: 1000 }),
    fc.integer({ min: 1, max: 9 }),
  );
  await fc.assert(
    fc.property(bounds, fc.boolean(), fc.nat(), ([low, width, step], log, seed) => {
      const space: ParamSpace = {
        whole: { type: "int", low, high: low + width, step, log, default: low },
        real: { type: "float", low: low / 7e4, high: (low + width) / 7e4, log, default: low / 7e4 },
      };
      const values = sampleParams(space, seed);
      expect(sampleParams(space, seed)).toEqual(values);
      expect(Object.entries(space).every(([name, spec]) => admits(spec, values[name]))).toBe(true);
      expect(((values.whole as number) - low) % step).toBe(0);
      expect(parseParams(paramsText(space, values, "default")).space?.real?.default).toBe(values.real);
    }),
    { seed: 6 },
  );
});

test("samples reach both ends, every choice, and each decade of a log scale alike", () => {
  const space: ParamSpace = {
    n: { type: "int", low: 1, high: 3, default: 1 },
    c: { type: "categorical", choices: ["a", "b"], default: "a" },
    rate: { type: "float", low: 1e-4, high: 1, log: true, default: 1 },
  };
  const samples = Array.from({ length: 1200 }, (_, seed) => sampleParams(space, seed));
  const share = (holds: (values: (typeof samples)[0]) => boolean) => samples.filter(holds).length / samples.length;
  expect(share(({ n }) => n === 3)).toBeCloseTo(1 / 3, 1);
  expect(share(({ n }) => n === 1)).toBeCloseTo(1 / 3, 1);
  expect(share(({ c }) => c === "b")).toBeCloseTo(1 / 2, 1);
  expect(share(({ rate }) => (rate as number) < 1e-3)).toBeCloseTo(1 / 4, 1);
});
