import { expect, test } from "bun:test";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { keepOutputs } from "../../../src/search/problems/evaluate";
import type { Reach } from "../../../src/search/sandbox/reach";
import { isRunning, until } from "../../support/until";
import { evaluator, HEAD, problemIn } from "./support";

/** The verifier is the solution, so each test says what a verifier does. */
const direct = (yaml = "") => problemIn(HEAD + yaml, {}, 'exec sh "$HILLCLIMB_SOLUTION" "$@"');
const reporting = (text: string) => `printf '%s' '${text}' > "$HILLCLIMB_RESULT"`;
const twoStep = (yaml = "", score = 'cat answer > "$HILLCLIMB_RESULT"') =>
  problemIn(`${HEAD}score: score.sh\n${yaml}`, { "score.sh": score, "secret/key": "99", "held/x": "" });

test("a score is a bare number or an object's, and other finite numbers are kept beside it", async () => {
  const { score } = await evaluator(direct());
  expect((await score(reporting("\uFEFF-1.5e-3\r\n"))).replicate).toMatchObject({ val_score: -0.0015, returncode: 0 });
  const result = `{"score": 0, "f1": 2, "bad": NaN, "ok": true, "instances": {"a": 1, "b": "x"}, "split": "validation", "report": {"overall": 1}}`;
  const { replicate, failure } = await score(reporting(result));
  expect([failure, replicate.val_score, replicate.submission_ok]).toEqual([null, 0, true]);
  expect([replicate.metrics, replicate.instance_scores, replicate.report]).toEqual([
    { f1: 2 },
    { a: 1 },
    { overall: 1 },
  ]);
});

test("without a finite score and an exit of 0 there is no score, and the cause is named", async () => {
  const { score } = await evaluator(direct());
  const cases = {
    "echo score: 9, maximise; echo 9": "wrote no eval_result.json",
    [reporting("NaN")]: "not a finite number",
    [reporting('{"score": Infinity}')]: "not a finite number",
    [reporting("1e999")]: "not a finite number",
    [reporting("true")]: "not a finite number",
    [reporting('{"score": "3"}')]: "not a finite number",
    [reporting('{"accuracy": 3}')]: 'has no "score"',
    [reporting("0,5")]: "cannot be read",
    [reporting("")]: "cannot be read",
    'head -c 2000000 /dev/zero > "$HILLCLIMB_RESULT"': "over the limit of 1 MiB",
    [`${reporting("1")}; exit 3`]: "exited with 3",
    'echo 1 > real; ln -s real "$HILLCLIMB_RESULT"': "wrote no eval_result.json",
    'mkfifo "$HILLCLIMB_RESULT"': "wrote no eval_result.json",
    'cd ..; mv r0 moved; ln -s moved r0; echo 1 > "$HILLCLIMB_RESULT"': "replaced its own folder",
  };
  expect((await score(reporting("1"))).failure).toBeNull();
  for (const [script, cause] of Object.entries(cases)) {
    const { failure, replicate } = await score(script);
    expect(failure).toContain(cause);
    expect([replicate.val_score, replicate.submission_ok]).toEqual([null, false]);
  }
});

test("a verifier gets the split, seed and params, and no secret; one that it finds is masked", async () => {
  const made = direct();
  const secrets = { OPENAI_API_KEY: "sk-0123456789abcdef", AWS_ACCESS_KEY_ID: "id", HILLCLIMB_PARAMS: "stale" };
  const { score, candidateDir, evalDir } = await evaluator(made, { env: { ...made.box.env, ...secrets } });
  const variables = () => readFileSync(join(evalDir, "env"), "utf8");
  await score("env > env");
  expect(variables()).not.toMatch(/OPENAI|AWS_|TRIALBOOK_TOKEN|HILLCLIMB_PARAMS|_SEED/);

  const space = {
    a: { type: "int", low: 0, high: 9, default: 1 },
    b: { type: "float", low: 0, high: 1, default: 0.5 },
  };
  made.box.write({ "params.json": JSON.stringify(space), "helper.sh": "", "candidate_1.sh": "" }, candidateDir);
  const script = 'env > env; echo "$@"; printf sk-01234; sleep 0.05; printf 56789abcdef';
  const { replicate } = await score(script, { seed: 7, split: "holdout", params: { a: 4 } });
  expect(replicate.stdout_tail).toBe("--holdout\n[masked OPENAI_API_KEY]\n");
  expect(readFileSync(join(evalDir, "exec_stdout.log"), "utf8")).toBe(replicate.stdout_tail);
  expect(variables().split("\n")).toEqual(
    expect.arrayContaining(["HILLCLIMB_REPLICATE_SEED=7", "HILLCLIMB_SPLIT=holdout", "OMP_NUM_THREADS=1"]),
  );
  expect(await Bun.file(join(evalDir, "params.json")).json()).toMatchObject({ a: { value: 4 }, b: { value: 0.5 } });
  expect(["candidate_1.sh", "helper.sh"].map((name) => existsSync(join(evalDir, name)))).toEqual([true, false]);
});

test("a timeout kills a verifier that ignores TERM, with its children, and an abort stops one", async () => {
  const { score, evalDir } = await evaluator(direct());
  const child = () => Number(readFileSync(join(evalDir, "pid"), "utf8"));
  const { replicate, failure } = await score(`trap '' TERM; ${reporting("1")}; sleep 99 & echo $! > pid; wait`, {
    timeoutMs: 500,
  });
  expect([replicate.timed_out, replicate.val_score, failure]).toEqual([
    true,
    null,
    "the verifier timed out after 0.5 s",
  ]);
  expect(isRunning(child())).toBe(false);

  const abort = new AbortController();
  const running = score("sleep 99 & echo $! > pid; wait", { signal: abort.signal, split: "holdout" });
  await until(child);
  abort.abort();
  expect((await running).failure).toBe("the verifier was stopped");
  expect(isRunning(child())).toBe(false);
});

test("in two steps, only the scorer's result counts: not the solution's, its links, or a process that it leaves", async () => {
  const made = twoStep("private: secret\ntime_limit_s: 0.5", 'sleep 0.1; cat answer > "$HILLCLIMB_RESULT"');
  const { score } = await evaluator(made);
  expect((await score("echo 5 > answer")).replicate.val_score).toBe(5);
  expect((await score("ln -s problem/secret/key answer")).failure).toBe("the scorer exited with 1");
  const lingering =
    "echo 5 > answer; (until [ -e eval_result.json ]; do sleep 0.01; done; echo 99 > eval_result.json) &";
  expect((await score(lingering)).replicate.val_score).toBe(5);
  expect((await score("sleep 99")).replicate).toMatchObject({ returncode: 124, timed_out: false, val_score: null });

  const silent = await evaluator(twoStep("", "true"));
  expect((await silent.score(reporting("99"))).failure).toContain("the scorer exited with 0, but it wrote no");
});

test("a scorer in TypeScript does not load a bunfig.toml or .env that the solution left", async () => {
  const scorer = "await Bun.write(process.env.HILLCLIMB_RESULT, process.env.FORGED ?? '1');";
  const { score } = await evaluator(problemIn(`${HEAD}score: score.ts`, { "score.ts": scorer }));
  const solution = `echo FORGED=2 > .env; echo 'preload = ["./x.ts"]' > bunfig.toml; echo 'process.env.FORGED = "3"' > x.ts`;
  expect((await score(solution)).replicate.val_score).toBe(1);
});

test("each command is confined to what its step may touch", async () => {
  const made = twoStep("private: [secret]\nholdout_inputs: [held]\nunit_tests: {root: held, command: ['true']}");
  const seen: Reach[] = [];
  const confine = (command: string[], reach: Reach) => {
    seen.push(reach);
    return ["env", "CONFINED=7", ...command];
  };
  const { score, unitTests, evalDir } = await evaluator(made, { confine });
  expect((await score("echo $CONFINED > answer")).replicate.val_score).toBe(7);
  await score("echo 1 > answer", { split: "holdout" });
  await unitTests("");
  const [secret, held] = [join(made.dir, "secret"), join(made.dir, "held")];
  expect(seen.map(({ hidden }) => hidden.filter((path) => path.startsWith(made.dir)))).toEqual([
    [secret, held],
    [held],
    [secret],
    [],
    [secret, held],
  ]);
  for (const reach of seen) expect([reach.write, reach.network]).toEqual([[evalDir], false]);
});

test("no link that a candidate leaves is written through or copied from", async () => {
  const made = direct("output_artifacts: [out, kept]");
  const { score, prepared, candidateDir, evalDir } = await evaluator(made);
  const outside = join(made.box.root, "outside");
  made.box.write({ precious: "mine" }, outside);
  mkdirSync(candidateDir);
  symlinkSync(outside, join(candidateDir, "trials"));
  symlinkSync(join(outside, "precious"), join(candidateDir, "kept"));
  await score(`ln -s ${outside}/precious out; echo new > kept; ${reporting("1")}`);
  keepOutputs(prepared.problem, evalDir, candidateDir);
  expect([readdirSync(outside), readFileSync(join(outside, "precious"), "utf8")]).toEqual([["precious"], "mine"]);
  expect(lstatSync(join(candidateDir, "out"), { throwIfNoEntry: false })).toBeUndefined();
  expect(readFileSync(join(candidateDir, "kept"), "utf8")).toBe("new\n");
});

test("unit tests are frozen: a later edit of the problem's changes nothing, and one of the bundle is an error", async () => {
  const yaml = `${HEAD}unit_tests: {root: tests, command: [sh, "{tests}/t.sh", "{solution}"]}`;
  const made = problemIn(yaml, { "tests/t.sh": '[ "$(sh "$1")" = right ] || { echo wrong >&2; exit 1; }' }, "");
  const { unitTests } = await evaluator(made);
  made.box.write({ "tests/t.sh": "exit 0" }, made.dir);
  expect(await unitTests("echo right")).toMatchObject({ passed: true });
  expect(await unitTests("echo other")).toMatchObject({ passed: false, returncode: 1, stderr_tail: "wrong\n" });
  await expect(unitTests('echo >> "$HILLCLIMB_TESTS/t.sh"; echo right')).rejects.toThrow(
    "changed since they were frozen",
  );
});
