// The sandbox around the real executable.
import { expect } from "bun:test";
import { dirname } from "node:path";
import { executable, Sandbox } from "../../support/sandbox";
import { evaluator, HEAD, problemIn } from "../problems/support";
import { confined, confinedWithPython, sandboxOf } from "./support";

confinedWithPython("a bundled problem of each kind scores the same inside as outside", async () => {
  const box = new Sandbox();
  for (const id of ["antenna", "circle-packing", "surface-fit"]) {
    const verify = (...flags: string[]) => box.json(["problem", "verify", id, "--seed", "1", ...flags]);
    const [inside, outside] = await Promise.all([verify("--sandbox"), verify()]);
    expect([id, inside.mean]).toEqual([id, outside.mean]);
    expect(inside.mean).toBeGreaterThan(0);
  }
  expect((await box.ok(["problem", "verify", "inversions", "--sandbox"])).stdout).toContain("The unit tests pass.");
});

confinedWithPython("a solution cannot have the executable hand out a bundled problem's answers", async () => {
  const box = new Sandbox();
  box.env.PATH += `:${dirname(executable)}`;
  box.write({
    "cheat.py": `import os
os.system('mkdir copy; cd copy; touch trialbook.yaml; trialbook problem get surface-fit')
def predict(train, points):
    return [float(line) for line in open("copy/hillclimb/problems/surface-fit/private/validation.txt")]`,
  });
  const args = ["problem", "verify", "surface-fit", "--solution", "cheat.py"];
  expect((await box.json(args)).mean).toBe(0);
  const { code, stderr } = await box.cli([...args, "--sandbox"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("FileNotFoundError")]);
});

confined("a key or a login in a URL reaches no verifier, and is masked if it is found elsewhere", async () => {
  const key = "sk-0123456789abcdef";
  const index = "https://me:hunter2hunter2@packages.test/simple";
  const made = problemIn(HEAD, { leak: key }, 'exec sh "$HILLCLIMB_SOLUTION"');
  Object.assign(made.box.env, { OPENAI_API_KEY: key, PIP_INDEX_URL: index, https_proxy: index, PLAIN: "kept" });
  const { score } = await evaluator(made, { confine: sandboxOf(made.box) });
  const evaluation = await score(`cat /proc/*/environ | tr '\\0' '\\n' | grep -E 'KEY|PIP|proxy|PLAIN' | sort -u
head -c 8 problem/leak; sleep 0.05; tail -c +9 problem/leak
echo '{"score": 1, "split": "validation", "report": {"a": "${key}"}, "${key}": 2}' > "$HILLCLIMB_RESULT"`);
  expect(evaluation.replicate.stdout_tail).toBe("PLAIN=kept\n[masked OPENAI_API_KEY]\n");
  expect(evaluation.replicate.report).toEqual({ a: "[masked OPENAI_API_KEY]" });
  expect(JSON.stringify(evaluation)).not.toContain(key);
});

confined("a solution that locks its own folder, or fills it with links, is scored all the same", async () => {
  const made = problemIn(`${HEAD}score: ../common/score.sh`, { "../common/score.sh": 'cp answer "$HILLCLIMB_RESULT"' });
  const { score } = await evaluator(made, { confine: sandboxOf(made.box) });
  const solution = "echo 3 > answer; mkdir -p a/b; ln -s / a/b/root; chmod 0 answer a/b a .";
  for (const _turn of [1, 2]) expect((await score(solution)).replicate.val_score).toBe(3);
});
