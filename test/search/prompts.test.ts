// Templates, what a search leaves for the next, and a solution to start from.
import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { parse } from "yaml";
import { BACKENDS, Lab, writes } from "./support";

const noted = (notes: string, solution: string) => `echo '${notes}' > notes.md; ${writes(solution)}`;
const start = (lab: Lab, steps: Record<string, string>, ...flags: string[]) => {
  const count = String(Object.keys(steps).length);
  return lab.ok(["search", "start", "p", ...lab.agent(steps), "--max-evaluations", count, ...flags]);
};

describe.each([...BACKENDS])("on %s", (backend) => {
  test("a search tells the next what worked and what failed, but nothing of the holdout", async () => {
    const lab = new Lab({ backend, problem: "holdout: true", higher: false, baseline: "echo 9" });
    const honest = "[ $HILLCLIMB_SPLIT = holdout ] && echo 777123 || echo";
    await start(lab, {
      c001: noted("Divide by zero", "exit 1"),
      c002: noted("Anneal", `${honest} 5`),
      c003: noted("Look it up", `${honest} 2`),
      c004: noted("Be greedy", `${honest} 7`),
    });
    await lab.ok(["search", "prune", "latest", "c003", "--reason", "it cheats"]);
    const path = lab.path("knowledge.yaml");
    expect(parse(readFileSync(path, "utf8"))).toMatchObject({
      approaches: [
        { summary: "Anneal", score: 5, confirmed: true },
        { summary: "Be greedy", score: 7, confirmed: false },
      ],
      failures: [{ summary: "Look it up", failure: "it was set aside: it cheats" }, { summary: "Divide by zero" }],
    });

    await start(lab, { c001: writes("echo 3") });
    const prompt = lab.read("candidates/c001/prompt.md");
    expect(prompt).toContain("worked in earlier searches\n\n- Anneal; scored 5\n- Be greedy; scored 7\n");
    expect(prompt).toContain("failed in earlier searches\n\n- Look it up; it was set aside: it cheats\n- Divide by");
    expect(prompt + readFileSync(path, "utf8")).not.toContain("777123");

    await start(lab, { c001: writes("echo 3") }, "--no-learning");
    expect(lab.read("candidates/c001/prompt.md")).not.toContain("earlier searches");
    expect(existsSync(lab.path("knowledge.yaml"))).toBe(false);
    writeFileSync(path, "approaches: 7\n");
    expect((await start(lab, { c001: writes("echo 3") })).stderr).toContain(`passed over ${path}:1`);
  });
});

test("a seed is scored and built on, and the prompt holds its code, its result and what siblings tried", async () => {
  const lab = new Lab({ config: "search: {num_drafts: 0}" });
  lab.write({ "mine.sh": "# ``` {{rules}} $&\necho 4\n" });
  await start(lab, { c002: noted("Print less", "echo 2"), c003: writes("echo 6") }, "--seed-from", "mine.sh");
  const prompt = lab.read("candidates/c003/prompt.md");
  expect(prompt).toStartWith("# improve: p\n\n`solution.sh` is the best so far: it scored 4.");
  expect(prompt).toContain("Print a good number.\n\nThe metric is points, and higher is better.");
  expect(prompt).toContain("````\n# ``` {{rules}} $&\necho 4\n````");
  expect(prompt).toContain("## Tried already\n\n- c002: Print less; scored 2\n\n## Rules");
  expect(prompt).not.toMatch(/Its params|Your reply|undefined|\n\n\n/);
});

test("a project's templates replace the built-in ones, however they were saved, and a mistake is refused", async () => {
  const lab = new Lab();
  const draft =
    "\ufeffSolve {{ Problem }}.\r\nAfter {{parent}}.\r\n\r\n## None\r\n\r\n{{siblings}}\r\n\r\n## All\r\n{{rules}}\r\n";
  lab.write({ "hillclimb/prompts/draft.md": draft });
  const { templates } = await lab.json(["search", "prompts"]);
  expect(templates.map(({ created }: { created: boolean }) => created)).toEqual([false, ...Array(6).fill(true)]);
  lab.write({ "hillclimb/prompts/rules.md": "{{if offline}}Stay offline.\n{{if holdout}}Do not overfit.\n" });
  await start(lab, { c001: writes("echo 3") });
  expect(lab.read("candidates/c001/prompt.md")).toBe("Solve p.\n\n## All\nStay offline.\n");

  const mistakes: [string, string | Uint8Array, string][] = [
    ["improv.md", "", 'Did you mean "improve.md"?'],
    ["debug.md", "Mend it.\n{{parent_cod}}", 'debug.md:2: there is no value "parent_cod"\nDid you mean "parent_code"?'],
    ["rules.md", "{{rules}}", 'there is no value "rules"'],
    ["draft.md", Buffer.from("Solve it.", "utf16le"), "Save it as UTF-8"],
  ];
  for (const [name, text, words] of mistakes) {
    const other = new Lab();
    other.write({ [`hillclimb/prompts/${name}`]: text });
    expect((await other.cli(["search", "start", "p"])).stderr).toContain(words);
  }
});
