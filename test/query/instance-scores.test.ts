import { expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { instanceScores } from "../../src/query/compare/instance-scores";
import { pairsIn } from "../../src/stats/contrast";
import { Numbering } from "../../src/stats/numbered";
import { meanOf } from "../../src/stats/summary";
import { Sandbox } from "../support/sandbox";

const closing = fc.record({ id: fc.constantFrom(..."abcdef"), score: fc.constantFrom(0.1, 0.7, 3, true, "NaN", null) });
const condition = fc.array(fc.array(closing, { maxLength: 8 }), { maxLength: 4 });

test("numbered scores equal those worked out one instance at a time, and pair as plain maps do", async () => {
  const { root } = new Sandbox();
  let made = 0;
  const stored = (closings: { id: string; score: unknown }[]) => {
    const dir = `${root}/${made++}`;
    const lines = closings.map(({ id, score }, seq) => {
      const event = { type: "agent.event", agent: "a", kind: "instance", data: { id, scores: { score } } };
      return `${JSON.stringify({ v: 0, ts: "", run: "", seq, event })}\n`;
    });
    mkdirSync(dir);
    writeFileSync(`${dir}/events-00001.jsonl`, lines.join(""));
    return dir;
  };
  const property = fc.asyncProperty(fc.tuple(condition, condition), async (conditions) => {
    const [numbering, samples] = [new Numbering(), []];
    for (const runs of conditions) {
      const { sample, counts, lowest, highest } = await instanceScores(runs.map(stored), "score", numbering);
      for (const id of "abcdef") {
        const sides = runs.flatMap((closings, run) => {
          const counted = closings.filter((one) => one.id === id && one.score !== null && one.score !== "NaN");
          return counted.length > 0 ? { run, mean: meanOf(counted.map(({ score }) => Number(score))) } : [];
        });
        sides.sort((a, b) => a.mean - b.mean);
        const at = sample.indexOf(id);
        expect(sample.get(id)).toBe(sides.length > 0 ? meanOf(sides.map(({ mean }) => mean)) : undefined);
        expect([counts[at] ?? 0, lowest[at], highest[at]]).toEqual([sides.length, sides[0]?.run, sides.at(-1)?.run]);
      }
      samples.push(sample);
    }
    expect(pairsIn(samples[0], samples[1])).toEqual(pairsIn(new Map(samples[0]), new Map(samples[1])));
    expect(new Set(numbering.keys)).toEqual(new Set(conditions.flat(2).map(({ id }) => id)));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("keys that several numberings hold get one number each", () => {
  const [first, second, ours] = [new Numbering(), new Numbering(), new Numbering()];
  const numbered = (other: Numbering, keys: string) => [
    ...ours.translate(
      other,
      [...keys].map((key) => other.of(key)),
    ),
  ];
  expect([numbered(first, "aba"), numbered(second, "cb"), numbered(first, "dca")]).toEqual([
    [0, 1, 0],
    [2, 1],
    [3, 2, 0],
  ]);
  expect([ours.keys.join(""), ours.find("d"), ours.find("e")]).toEqual(["abcd", 3, undefined]);
});
