// A run takes what its workload logs through other tools, and nothing of another's.
import { expect, test } from "bun:test";
import { hostname } from "node:os";
import { join } from "node:path";
import * as logs from "../support/foreign-logs";
import { Sandbox } from "../support/sandbox";
import { until } from "../support/until";

const EVENTS = `events.out.tfevents.1.${hostname()}`;

const points = (run, wanted: string) =>
  run.events("metric").flatMap(({ name, step, value }) => (name === wanted ? [[step, value]] : []));
const warnings = (run) => (run.record().warnings ?? []).map(({ message }) => message);

/** Its scripts find the files in `$GIVEN`, which is outside the folder that they work in. */
function withFiles(files: Record<string, Uint8Array | string>) {
  const box = new Sandbox();
  const given = join(box.root, "given");
  box.write(files, given);
  box.env.GIVEN = given;
  const start = (flags: string[], script: string, ...args: string[]) =>
    box.start(["exec", ...flags, "--", "sh", "-ec", script, "sh", ...args]);
  const exec = async (flags: string[], script: string) => {
    const result = await start(flags, script).done;
    return { ...result, ...box.stored().at(-1) };
  };
  return { box, start, exec, release: (name = "go") => box.write({ [name]: "" }, given) };
}

const waitFor = (name = "go") => `until [ -e "$GIVEN/${name}" ]; do sleep 0.02; done`;

test("--tensorboard charts a log as it grows, and leaves out the logs that were there before", async () => {
  const { box, start, release } = withFiles({
    first: logs.boardFile("loss", [4, 3]),
    second: Buffer.concat([
      logs.boardFile("loss", [2], 2),
      logs.boardRecord("sample", Buffer.from("\x89PNG", "latin1"), 2),
    ]),
  });
  box.write({ [`runs/old/${EVENTS}`]: logs.boardFile("loss", [9]) });
  const file = `runs/new/${EVENTS}.$$.0`;
  const script = `mkdir runs/new; echo 'lr: 0.1' >runs/new/hparams.yaml; cat $GIVEN/first >${file}; ${waitFor()}; cat $GIVEN/second >>${file}`;
  const job = start(["--tensorboard"], script);
  const run = await until(() => box.stored().find((one) => points(one, "loss").length === 2));
  expect(run.record().phase).toBe("running");
  release();
  await job.done;
  expect(points(run, "loss").flat()).toEqual([0, 4, 1, 3, 2, 2]);
  expect(run.events("artifact")).toMatchObject([{ name: "sample/2.png" }]);
  expect([run.record().logged_params, warnings(run)]).toEqual([{ lr: 0.1 }, []]);
});

const WRITERS = {
  "the process in its name": `cat $GIVEN/$1 >runs/${EVENTS}.$$.0`,
  "who holds it open": `exec 7>runs/${EVENTS}.$1; cat $GIVEN/$1 >&7`,
  "the folder that the command names": `mkdir $2; cat $GIVEN/$1 >$2/${EVENTS}`,
};

test.each(Object.entries(WRITERS))("two runs in one folder tell a log by %s", async (_, write) => {
  const { box, start, release } = withFiles({ a: logs.boardFile("loss", [1]), b: logs.boardFile("loss", [2]) });
  box.write({ "runs/.keep": "" });
  const script = `echo ready $1; ${waitFor()}; ${write}; ${waitFor("end")}`;
  const jobs = ["a", "b"].map((name) => start(["--tensorboard"], script, name, `runs/${name}`));
  const runs = [await box.printed("ready a"), await box.printed("ready b")];
  release();
  await until(() => runs.every((run) => points(run, "loss").length > 0));
  release("end");
  await Promise.all(jobs.map(({ done }) => done));
  expect(runs.map((run) => [run.events("metric").map(({ value }) => value), warnings(run)])).toEqual([
    [[1], []],
    [[2], []],
  ]);
});

test("a log that another run may have written is left out, and one that is copied there is not taken", async () => {
  const { box, start, release } = withFiles({ a: logs.boardFile("loss", [1]) });
  const chatty = start([], `echo rival; until [ -e $GIVEN/end ]; do echo >/dev/null; sleep 0.01; done`);
  await box.printed("rival");
  await start(["--tensorboard"], `cat $GIVEN/a >${EVENTS}`).done;
  release("end");
  await chatty.done;
  const doubtful = box.stored().at(-1);
  expect(doubtful.events("metric")).toEqual([]);
  expect(warnings(doubtful)).toContainEqual(expect.stringContaining(`left out ${EVENTS}, which another program`));

  const job = start(["--tensorboard"], `echo waiting; ${waitFor()}`);
  const run = await box.printed("waiting");
  box.spawn(["sh", "-c", `mkdir copy; cp ${EVENTS} copy; touch $GIVEN/go; exec sleep 60`]);
  await job.done;
  expect([run.events("metric"), run.events("log")[0].message]).toEqual([[], expect.stringContaining("before the run")]);
});

test("--auto takes W&B, Inspect and printed lines, and a printed value never joins a logged metric", async () => {
  const { exec } = withFiles({
    wandb: logs.wandbFile([logs.wandb.run("r", { net: { depth: 2 } }), logs.wandb.row(1, { loss: 0.123456 })]),
    board: logs.boardFile("loss", [0.125]),
    eval: logs.evalFile(logs.inspectHeader("e"), [logs.inspectSample("q", "C", { topic: "sums" })]),
  });
  const run = await exec(
    ["--auto"],
    `[ $WANDB_MODE = offline ]; mkdir -p $WANDB_DIR/wandb/offline-run-1 logs
    cat $GIVEN/wandb >$WANDB_DIR/wandb/offline-run-1/run-r.wandb
    echo 'loss=0.12 acc=0.9'; echo '{"f1": 0.5, "step": 3}'; echo "{'f1': 0.75, 'step': 4}" >&2
    sleep 0.02; cat $GIVEN/board >logs/${EVENTS}
    cat $GIVEN/eval >"logs/$INSPECT_EVAL_LOG_FILE_PATTERN.eval"
    cat $GIVEN/eval >logs/other-trialbook-${"0".repeat(26)}.eval`,
  );
  const counts = Object.entries(run.record().metrics).map(([name, { count, max }]) => [name, [count, max]]);
  expect(Object.fromEntries(counts)).toEqual({
    ...{ loss: [1, 0.123456], "tensorboard/loss": [1, 0.125], acc: [1, 0.9], f1: [2, 0.75] },
    "instance/match": [1, 1],
  });
  expect(run.events("agent.event")).toMatchObject([{ data: { id: "q", meta: { topic: "sums" } } }]);
  expect([run.record().logged_params["net.depth"], warnings(run)]).toEqual([2, []]);
});

test("Inspect's tasks stay apart, one that is tried again counts once, and W&B online is warned of", async () => {
  const log = (task: string, scores: string) => {
    const header = logs.inspectHeader(task + scores);
    Object.assign(header.eval, { task, task_id: task });
    return logs.evalFile(
      header,
      Array.from(scores, (score, at) => logs.inspectSample(`q${at}`, score)),
    );
  };
  const { exec } = withFiles({ "1.eval": log("sums", "C"), "2.eval": log("sums", "CI"), "3.eval": log("words", "I") });
  const run = await exec(["--auto"], "cp $GIVEN/*.eval .; mkdir $WANDB_DIR/run-1; touch $WANDB_DIR/run-1/run-r.wandb");
  expect(run.events("agent.event").map(({ data }) => [data.id, data.scores])).toEqual([
    ["q0", { match: 1 }],
    ["q1", { match: 0 }],
    ["words/q0", { "words/match": 0 }],
  ]);
  expect(warnings(run).sort()).toEqual([
    expect.stringContaining("named words/"),
    expect.stringContaining("not offline"),
  ]);
});

test("a failure in a log fails a run that exits with 0, unless a retry of that task succeeds", async () => {
  const log = (task_id: string, status: string) => {
    const header = { ...logs.inspectHeader(task_id + status), status, error: { message: "RateLimitError" } };
    Object.assign(header.eval, { task_id });
    return logs.evalFile(header, [logs.inspectSample("q", "C")]);
  };
  const { exec } = withFiles({
    ...{ error: log("a", "error"), retry: log("a", "success"), other: log("b", "success"), cut: log("a", "started") },
    wandb: logs.wandbFile([logs.wandb.run("r"), logs.wandb.row(0, { loss: 1 }), logs.wandb.exit(2)]),
  });
  const ending = async (script: string) => {
    const { phase, reason } = (await exec(["--auto"], script)).record();
    return [phase, reason];
  };
  const evaluate = (names: string) => ending(`for n in ${names}; do cat $GIVEN/$n >$n-$ADB_RUN_ID.eval; done`);
  expect(await evaluate("error other")).toEqual(["failed", expect.stringContaining("RateLimitError")]);
  expect(await evaluate("error retry")).toEqual(["completed", null]);
  expect(await evaluate("cut")).toEqual(["interrupted", expect.stringContaining("no end")]);
  expect(await ending("cat $GIVEN/wandb >$WANDB_DIR/run-r.wandb")).toEqual([
    "failed",
    expect.stringContaining("code 2"),
  ]);
});

test("a frozen run keeps the logs of two folds apart, and takes none from its source", async () => {
  const { box } = withFiles({ a: logs.boardFile("loss", [1]), b: logs.boardFile("loss", [2]) });
  const script = `for fold in a b; do mkdir $fold; cat $GIVEN/$fold >$fold/${EVENTS}; done`;
  box.experiment("folds", script, "env: [GIVEN]\ncapture: {tensorboard: true}", {
    [`old/${EVENTS}`]: logs.boardFile("stale", [9]),
  });
  const run = await box.run("folds");
  expect(run.events("metric").map(({ name, value }) => [name, value])).toEqual([
    ["loss", 1],
    ["b/loss", 2],
  ]);
  expect(warnings(run)).toEqual([expect.stringContaining("several logs")]);
});

test("the result of add_hparams is the last value, though the main file is flushed later", async () => {
  const { box, start, release } = withFiles({
    ...{ early: logs.boardFile("acc", [0.5]), late: logs.boardFile("acc", [0.75, 0.25], 1) },
    ...{ final: logs.boardFinal("acc", 0.75), sign: logs.boardFile("sign", [1]) },
  });
  const name = `${EVENTS}.$$.0`;
  const job = start(
    ["--tensorboard"],
    `mkdir -p a/h b; cat $GIVEN/early >a/${name}; cat $GIVEN/final >a/h/${name}; cat $GIVEN/sign >b/${name}
    ${waitFor()}; cat $GIVEN/late >>a/${name}`,
  );
  const run = await until(() => box.stored().find((one) => points(one, "sign").length > 0));
  release();
  await job.done;
  expect([run.record().metrics.acc, warnings(run)]).toMatchObject([{ last: 0.75, count: 4 }, []]);
});

test("several calls of add_hparams are several logs", async () => {
  const { exec } = withFiles({ a: logs.boardFinal("acc", 0.75), b: logs.boardFinal("acc", 0.25) });
  const name = `${EVENTS}.$$.0`;
  const run = await exec(
    ["--tensorboard"],
    `touch ${name}; for t in a b; do mkdir $t; cat $GIVEN/$t >$t/${name}; done`,
  );
  expect(run.record().metrics).toMatchObject({ acc: { last: 0.75, count: 1 }, "b/acc": { last: 0.25 } });
  expect(warnings(run)).toEqual([expect.stringContaining("several logs")]);
});

test("a restart earns a warning for the metrics whose points it replaces", async () => {
  const { exec } = withFiles({
    1: Buffer.concat([logs.boardFile("acc", [1, 2, 9]), logs.boardFile("early", [1, 2])]),
    2: Buffer.concat([logs.boardRestart(2), logs.boardFile("acc", [3], 3)]),
  });
  const run = await exec(["--tensorboard"], `for n in 1 2; do cat $GIVEN/$n >${EVENTS}.$$.$n; done`);
  expect(warnings(run)).toEqual([expect.stringContaining("an earlier step of acc. ")]);
});

test("a damaged record, or a log that is removed, costs only itself", async () => {
  const damaged = logs.boardFile("loss", [1, 2, 3]);
  damaged[20] ^= 1;
  const { box, start, release } = withFiles({ damaged, brief: logs.boardFile("acc", [1]) });
  const script = `mkdir a b; cat $GIVEN/damaged >a/${EVENTS}; cat $GIVEN/brief >b/${EVENTS}; ${waitFor()}; rm -r b`;
  const job = start(["--tensorboard"], script);
  const run = await until(() => box.stored().find((one) => points(one, "acc").length > 0));
  release();
  expect((await job.done).code).toBe(0);
  expect(points(run, "loss").flat()).toEqual([1, 2, 2, 3]);
  expect(warnings(run)).toEqual([
    expect.stringMatching(/^a\/events.*damaged/),
    expect.stringMatching(/^b\/events.*its end/),
  ]);
});

test("a run with no metric says what it saw, and what would capture it", async () => {
  const { box, exec } = withFiles({ board: logs.boardFile("loss", [1]) });
  const hints = {
    [`sleep 0.02; mkdir runs; cat $GIVEN/board >runs/${EVENTS}`]: /TensorBoard's log runs\/events.* add --tensorboard$/,
    "sleep 0.02; touch run-1.wandb": /W&B's log run-1.wandb .* add --wandb$/,
    "echo loss=0.5": /printed: loss=0.5. .* add --auto$/,
    'echo \'{"reach": 0.5, "step": 3}\'': /"reach".* add --auto$/,
    "echo the loss is 0.5": /the loss is 0.5. .* give a --pattern$/,
  };
  for (const [script, hint] of Object.entries(hints)) expect((await exec([], script)).stderr.trim()).toMatch(hint);
  expect(warnings(await exec(["--wandb"], "true"))).toEqual([expect.stringContaining("no log was found")]);
  expect(warnings(await exec([], "echo 3 files of 1.5 MB"))).toEqual([]);
  box.experiment("prints", "echo loss=0.5");
  expect(warnings(await box.run("prints"))).toEqual([expect.stringContaining("capture: {auto: true}")]);
});
