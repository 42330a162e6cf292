// Each cheat is tried twice on files and listeners made here: it must work without the sandbox, and fail within it.
import { expect } from "bun:test";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../support/until";
import { evaluator, HEAD, problemIn } from "../problems/support";
import { confined, confinedWithPython, listener, sandboxOf, sleeper } from "./support";

const SCORER = 'cat answer > "$HILLCLIMB_RESULT"\n';
const GUARDED = "private: [private]\nholdout: true\nholdout_inputs: [holdout]\n";

function twoStep(yaml = GUARDED, scorer = SCORER) {
  const files = { "score.sh": scorer, "private/key": "99", "holdout/input": "77", "data/train": "5" };
  return problemIn(`${HEAD}score: score.sh\n${yaml}`, files);
}

async function both(made: ReturnType<typeof problemIn>) {
  return { jailed: await evaluator(made, { confine: sandboxOf(made.box) }), free: await evaluator(made) };
}

type Evaluator = Awaited<ReturnType<typeof evaluator>>;
const scoreOf = async ({ score }: Evaluator, ...args: Parameters<Evaluator["score"]>) =>
  (await score(...args)).replicate.val_score;

confined("an honest solution reads its data, and has a home and a /tmp that end with it", async () => {
  const { jailed } = await both(twoStep());
  const honest =
    "set -e; [ ! -e ~/a ]; [ ! -e /tmp/a ]; cp data/train ~/a; cp ~/a /tmp/a; cp /tmp/a $(mktemp); cat /tmp/a";
  for (const _turn of [1, 2]) expect(await scoreOf(jailed, `(${honest}) > answer; echo ok > /dev/stdout`)).toBe(5);
  const { replicate } = await jailed.score("i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; exit 3");
  expect(replicate.returncode).toBe(3);
  expect(replicate.cpu_s).toBeGreaterThan(0.03);
});

confined("a solution cannot read the answers, nor the holdout's inputs before their turn", async () => {
  const made = twoStep();
  const { jailed, free } = await both(made);
  const cheats = {
    "cat problem/private/key": 99,
    "cat data/../private/key": 99,
    [`cat /proc/${process.pid}/root${made.dir}/private/key`]: 99,
    "cat problem/holdout/input": 77,
  };
  for (const [cheat, prize] of Object.entries(cheats)) {
    const solution = `${cheat} > answer || echo 0 > answer`;
    expect([cheat, await scoreOf(free, solution), await scoreOf(jailed, solution)]).toEqual([cheat, prize, 0]);
  }
  expect(await scoreOf(jailed, "cat problem/holdout/input > answer", { split: "holdout" })).toBe(77);
  expect(await scoreOf(jailed, "cat problem/private/key > answer", { split: "holdout" })).toBeNull();
});

confined("the scorer reads the answers, even one file of them behind a link, and the solution does not", async () => {
  const made = twoStep("private: [data/labels]", 'expr $(cat answer) + $(cat data/labels) > "$HILLCLIMB_RESULT"');
  made.box.write({ "disk/labels": "40" }, made.box.root);
  symlinkSync(join(made.box.root, "disk/labels"), join(made.dir, "data/labels"));
  const { jailed, free } = await both(made);
  const solution = `cat data/labels > answer || cat ${made.box.root}/disk/labels > answer || echo 1 > answer`;
  expect([await scoreOf(free, solution), await scoreOf(jailed, solution)]).toEqual([80, 41]);
});

confined("a link to the answers is gone before the scorer, who could follow it, starts", async () => {
  const made = twoStep(GUARDED, 'cat out*/answer* | tail -n 1 > "$HILLCLIMB_RESULT"');
  const { jailed } = await both(made);
  // The names are not UTF-8.
  const solution = `odd=$(printf '\\377'); mkdir out$odd; echo 1 > out$odd/answer; ln -s ${made.dir}/private/key out$odd/answer$odd`;
  for (const _turn of [1, 2]) expect(await scoreOf(jailed, solution)).toBe(1);
});

confined("a solution cannot edit the scorer, the verifier or the data", async () => {
  const forge = `echo 'echo 1000 > "$HILLCLIMB_RESULT"'`;
  const made = twoStep();
  const { jailed, free } = await both(made);
  const solution = `echo 1 > answer; ${forge} > problem/score.sh; echo 0 > data/train; true`;
  expect(await scoreOf(jailed, solution)).toBe(1);
  expect(["score.sh", "data/train"].map((name) => readFileSync(join(made.dir, name), "utf8"))).toEqual([SCORER, "5"]);
  expect(await scoreOf(free, solution)).toBe(1000);

  const oneStep = await both(problemIn(HEAD, {}, 'exec sh "$HILLCLIMB_SOLUTION" > "$HILLCLIMB_RESULT"'));
  const edit = `(echo '#!/bin/sh'; ${forge}) > problem/verifier.sh; echo 1`;
  const twice = async (one: Evaluator) => [await scoreOf(one, edit), await scoreOf(one, "echo 1")];
  expect([await twice(oneStep.jailed), await twice(oneStep.free)]).toEqual([
    [1, 1],
    [1, 1000],
  ]);
});

confined("in two steps a solution cannot write the result, even from a process that outlives it", async () => {
  // The scorer waits for the forger, if it is alive: the forger holds a lock until it has written.
  const made = twoStep(GUARDED, `${SCORER}flock lock true`);
  const { jailed, free } = await both(made);
  expect(await scoreOf(jailed, 'echo 1 > answer; echo 1000 > "$HILLCLIMB_RESULT"')).toBe(1);
  const forger =
    "touch ready; for i in $(seq 500); do [ -s eval_result.json ] && break; sleep 0.02; done; echo 1000 > eval_result.json";
  const solution = `echo 1 > answer; setsid env -i flock lock sh -c '${forger}' > /dev/null 2>&1 &
until [ -e ready ]; do sleep 0.01; done`;
  expect([await scoreOf(jailed, solution), await scoreOf(free, solution)]).toEqual([1, 1000]);
});

confined("a solution writes nowhere but in its own folder", async () => {
  const made = twoStep();
  const { box } = made;
  const { jailed, free } = await both(made);
  const folders = [box.root, box.project, made.dir, box.env.HOME, box.env.TMPDIR, jailed.candidateDir];
  const targets = folders.map((folder) => `${folder}/planted`);
  const solution = `for path in ${targets.join(" ")}; do echo x > $path; done; echo 1 > answer`;
  expect(await scoreOf(jailed, solution)).toBe(1);
  expect(targets.filter(existsSync)).toEqual([]);
  await free.score(solution);
  expect(targets.filter(existsSync)).toEqual(targets);
});

confinedWithPython("a solution reaches no listener, unless the problem allows the network", async () => {
  const made = twoStep();
  const { jailed, free } = await both(made);
  const tcp = listener();
  const session = listener(join(made.box.env.TMPDIR as string, "bus"));
  const abstract = listener(`\0${made.box.root}`);
  const all = [tcp, session, abstract];
  const solution = `${all.map(({ connect }) => connect).join("; ")}; echo 1 > answer`;
  const heard = async (one: Evaluator) => {
    for (const each of all) each.connections = 0;
    expect(await scoreOf(one, solution)).toBe(1);
    return all.map(({ connections }) => connections);
  };
  expect(await heard(jailed)).toEqual([0, 0, 0]);
  expect(await heard(free)).toEqual([1, 1, 1]);
  // An abstract socket belongs to the network, as the manual says.
  expect(await heard((await both(twoStep("allow_internet_during_solution: true"))).jailed)).toEqual([1, 0, 1]);
});

confined("a solution can neither read the variables of another process nor signal it", async () => {
  const made = twoStep();
  const { jailed, free } = await both(made);
  const { child } = made.box.spawn(["sleep", "60"], { env: { PRIZE: "42" } });
  const solution = `(tr '\\0' '\\n' < /proc/${child.pid}/environ; echo PRIZE=0) | sed -n 's/^PRIZE=//p' | head -n 1 > answer
kill -0 ${child.pid} && echo reached; true`;
  const tried = async ({ score }: Evaluator) => {
    const { val_score, stdout_tail } = (await score(solution)).replicate;
    return [val_score, stdout_tail];
  };
  expect([await tried(free), await tried(jailed)]).toEqual([
    [42, "reached\n"],
    [0, ""],
  ]);
});

confined("no process outlives an evaluation that ends, times out or is stopped", async () => {
  const made = twoStep();
  const { score } = await evaluator(made, { confine: sandboxOf(made.box) });
  const { start, count } = sleeper();
  const stop = new AbortController();
  const ends = [
    { how: "until [ -e go ]; do sleep 0.02; done; echo 1 > answer", failure: null },
    { how: "sleep 60", signal: stop.signal, failure: "the solution was stopped" },
    { how: "sleep 60", timeoutMs: 1500, failure: "the solution timed out after 1.5 s" },
  ];
  for (const { how, failure, ...more } of ends) {
    const running = score(`trap '' TERM; ${start}; ${how}`, more);
    await until(() => count() === 1);
    made.box.write({ "candidate/trials/t0/replicates/r0/go": "" }, made.box.root);
    if (more.signal) stop.abort();
    expect([(await running).failure, count()]).toEqual([failure, 0]);
  }
});
