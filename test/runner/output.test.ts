import { expect, test } from "bun:test";
import { testWith } from "../support/needs";
import { executable, printing, Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

const python = (code: string) => `exec python3 - <<'PY'\nimport json, os, sys, time\n${code}\nPY`;

testWith("python3")("NaN and infinities from Python are stored as strict JSON, and left out of no count", async () => {
  const box = new Sandbox();
  const values = "[1, float('nan'), float('inf'), 0.5]";
  const script = `for step, value in enumerate(${values}): print(json.dumps(dict(type='metric', name='m', value=value, step=step)))
print(json.dumps(dict(type='metric', name='big', value=2**64 + 1)))`;
  box.experiment("e", python(script));
  const run = await box.run("e");
  expect(
    run
      .events("metric")
      .slice(0, 4)
      .map(({ value }) => value),
  ).toEqual([1, "NaN", "Infinity", 0.5]);
  expect(run.record().metrics.m).toEqual({ last: 0.5, min: 0.5, max: "Infinity", count: 4 });
  expect(run.text()).toContain('"value":18446744073709551617}');
  expect((await box.ok(["show", run.id, "--json"])).stdout).toContain('"big":18446744073709551617');
});

testWith("python3")("redraws, bad bytes and split characters lose nothing after them", async () => {
  const box = new Sandbox();
  const script = String.raw`for n in range(100000): os.write(1, b'\r%d%%' % n)
os.write(1, b'\n\x1b[31mred\x1b[0m\nbad \xff byte\ncut \xe6')
os.write(1, b'\x90\x8d\n\0\n' + b'[' * 100000 + b'\n{"a":' + b'[' * 100000 + b']' * 100000 + b'}\nno newline')`;
  box.experiment("e", python(script));
  const run = await box.run("e", ["--quiet"]);
  const lines = run.lines().map((line) => line.slice(0, 12));
  expect(lines).toEqual([
    "99999%",
    "\x1b[31mred\x1b[0m",
    "bad \uFFFD byte",
    "cut 損",
    "\0",
    "[".repeat(12),
    '{"a":[[[[[[[',
    "no newline",
  ]);
  expect(run.envelopes().length).toBeLessThan(40);
  expect(run.code).toBe(0);
});

testWith("python3")("a line from Python is on disk and in the terminal while the job still runs", async () => {
  const box = new Sandbox();
  box.experiment(
    "e",
    `echo redirected > /dev/stdout; echo too > /dev/stderr\n${python("print('early'); time.sleep(999)")}`,
  );
  const runner = box.start(["run", "e"]);
  const run = await box.printed("early");
  await until(() => runner.output.stdout === "redirected\nearly\n");
  expect(run.lines("stderr")).toEqual(["too"]);
});

test("any JSON object is kept whole, and a malformed or reserved one has no effect but a warning", async () => {
  const box = new Sandbox();
  const kept = [{ no: "type" }, { type: "mine", n: [1] }, { type: 5 }, { type: "constructor" }];
  const void_ = [
    { type: "metric", name: "m", value: [1] },
    { type: "metric", value: 1 },
    { type: "run.end", phase: "completed" },
    { type: "llm.call", model: "m" },
    { type: "agent.event", agent: "a", kind: "instance", data: { id: 1, scores: { a: {} } } },
  ];
  const named = { type: "metric", name: "__proto__", value: 1 };
  box.experiment("e", `${printing(...kept, ...void_, named)}\necho '[1]'; echo '{"cut":'; echo '{"a":1}' >&2; exit 1`);
  const run = await box.run("e");
  const fromWorkload = run
    .events()
    .slice(2, -1)
    .filter(({ type }) => !["log", "stdout", "stderr"].includes(type));
  expect(fromWorkload).toEqual([...kept, ...void_, named]);
  expect(run.events("log").map(({ level }) => level)).toEqual(void_.map(() => "warn"));
  expect([run.lines(), run.lines("stderr")]).toEqual([["[1]", '{"cut":'], ['{"a":1}']]);
  expect(run.record()).toMatchObject({ phase: "failed", usage_totals: { llm_calls: 0 } });
  expect(Object.keys(run.record().metrics)).toEqual(["__proto__"]);
});

test("secrets are masked however they are printed", async () => {
  const box = new Sandbox();
  const script = String.raw`printf 'key sk-012345'; printf '\rbar sk-012345' >&2
${waitingFor("go")}
printf '6789abcdef\n'; printf '6789abcdef\n' >&2
printf '%s\n' '{"type": "metric", "name": "sk-0123456789abcdef", "value": 1}' '{"a": ["\u0073k-0123456789abcdef"]}'
echo "$PIN"; echo "$PEM"`;
  box.experiment("e", script, "secrets: [PIN, PEM]");
  const env = { SOME_API_KEY: "sk-0123456789abcdef", PIN: "hunter2", PEM: "first-half-0\nsecond-half-0" };
  const runner = box.start(["run", "e"], { env });
  const drawing = await until(() => box.stored()[0].events("stderr")[0]);
  box.write({ go: "" });
  const { stdout, stderr } = await runner.done;
  expect(drawing).toEqual({ type: "stderr", line: "bar ", partial: true });
  expect(box.stored()[0].lines()).toEqual([
    "key [masked SOME_API_KEY]",
    "[masked PIN]",
    "[masked PEM]",
    "[masked PEM]",
  ]);
  const search = ["grep", "-rE", "--exclude=run.sh", "k-012345|hunter2|half-0", box.home];
  expect(await box.spawn(search).done).toMatchObject({ code: 1, stdout: "" });
  expect(stdout + stderr).not.toMatch(/k-012345|hunter2/);
});

test("--json streams exactly the envelopes, and a reader that leaves does not harm the run", async () => {
  const box = new Sandbox();
  box.experiment("e", "seq 50000");
  const streamed = await box.run("e", ["--json"]);
  expect(streamed.stdout).toBe(streamed.text());
  expect((await box.spawn(["sh", "-c", '"$0" run e | head -1', executable]).done).stdout).toBe("1\n");
  expect(box.stored()[1].record().phase).toBe("completed");
  expect(box.stored()[1].lines()).toHaveLength(50_000);
});

test("a reader that has stopped reading holds the job back, but not its timeout", async () => {
  const box = new Sandbox();
  box.experiment("e", `trap 'touch "$TRIALBOOK_PROJECT_DIR/ended"' TERM; yes`, "timeout: 0.3s");
  await box.spawn(["sh", "-c", '"$0" run e | until [ -e ended ]; do sleep 0.05; done', executable]).done;
  expect(box.stored()[0].record().reason).toBe("timeout after 300ms");
});

testWith("script")("a terminal gets a live line of the latest metrics", async () => {
  const box = new Sandbox();
  box.experiment("e", `${printing({ type: "metric", name: "loss", value: 0.125 })}\n${waitingFor("go")}`);
  const terminal = box.spawn(["script", "-qec", `${executable} run e`, "/dev/null"]);
  await until(() => terminal.output.stdout.includes("\r\x1b[K") && terminal.output.stdout.includes("loss=0.125"));
  box.write({ go: "" });
  expect(Bun.stripANSI((await terminal.done).stdout)).toMatch(/\r\w{12} completed in /);
});

test("emit builds events from words, and keeps text as text", async () => {
  const box = new Sandbox();
  const emit = async (...words: string[]) => JSON.parse((await box.ok(["emit", ...words])).stdout);
  expect(await emit("metric", "007", "-.5", "--step", "3")).toEqual({
    type: "metric",
    name: "007",
    value: -0.5,
    step: 3,
  });
  expect(await emit("metric", "--name=m", "value=nan")).toEqual({ type: "metric", name: "m", value: "NaN" });
  expect(await emit("status", 'lr=3 "x"')).toEqual({ type: "status", detail: 'lr=3 "x"' });
  expect(await emit("mine", "n=[1]", "--who", "me")).toEqual({ type: "mine", n: [1], who: "me" });
  for (const words of [["metric", "m"], ["metric", "m", "1", "--stp", "2"], ["run.end"], ["log", "x", "loud"]]) {
    expect(await box.cli(["emit", ...words])).toMatchObject({ code: 2, stdout: "" });
  }
});

test("events that run together or follow a progress bar count, and one quoted in a sentence does not", async () => {
  const box = new Sandbox();
  const metric = (name: string) => `{"type": "metric", "name": "${name}", "value": 1}`;
  const text = [`Print ${metric("quoted")}`, '{"a": 1}{"b": 2}', `${metric("cut")}{"type": "met`];
  const output = [metric("a") + metric("b"), `\r10%\r20% ${metric("c")}`, ...text, ""].join("\n");
  box.experiment("e", "cat output", "", { output });
  const run = await box.run("e");
  expect(Object.keys(run.record().metrics)).toEqual(["a", "b", "c"]);
  expect(run.lines()).toEqual(["20% ", ...text]);
});

test("a long text metric is whole in its event, and clipped in run.json", async () => {
  const box = new Sandbox();
  const value = "x".repeat(100_000);
  box.experiment("e", printing({ type: "metric", name: "essay", value }));
  const run = await box.run("e");
  expect([run.events("metric")[0].value, run.record().metrics.essay.last]).toEqual([value, `${"x".repeat(4095)}…`]);
});
