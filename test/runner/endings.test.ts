import { expect, test } from "bun:test";
import { processStatus } from "../../src/system/ownership/liveness";
import { linuxTest, testWith } from "../support/needs";
import { printing, Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

test("a signal that we did not send is named and can be filtered for, also behind a shell", async () => {
  const box = new Sandbox();
  box.experiment("killed", "kill -KILL $$");
  box.experiment("wrapped", "ulimit -c 0; sh -c 'kill -SEGV $$'");
  box.experiment("late", "trap '' TERM; sleep 99", "timeout: 0.1s\ngrace: 0s");
  const [killed, wrapped] = [await box.run("killed"), await box.run("wrapped"), await box.run("late")];
  expect(killed.stdout).toMatch(/interrupted .*SIGKILL, often out of memory/);
  expect(wrapped.record()).toMatchObject({ phase: "failed", reason: "exit code 139: SIGSEGV, a segmentation fault" });
  expect((await box.json(["runs"])).runs.map(({ signal }) => signal)).toEqual([undefined, "SIGSEGV", "SIGKILL"]);
  expect((await box.json(["runs", "--where", "signal = 'SIGKILL'"])).runs.map(({ id }) => id)).toEqual([killed.id]);
  expect((await box.ok(["runs"])).stdout).toMatch(/SIGNAL[\s\S]*SIGSEGV/);
});

test("a failure shows its exception, whatever was printed after it", async () => {
  const box = new Sandbox();
  const output = "Traceback (most recent call last):\n  raise ValueError(x)\nValueError: bad <shape>\nwandb: synced\n";
  box.experiment("e", "cat output >&2; exit 1", "", { output });
  const run = await box.run("e", ["--quiet"]);
  expect(run.stderr).toEndWith("  ValueError: bad <shape>\n");
  expect((await box.ok(["show", run.id])).stdout).toContain("(exit code 1)\n  ValueError: bad <shape>\n");
  const page = await (await (await box.serve()).get(`/runs/${run.id}`)).text();
  expect(page).toContain('id="last-error">ValueError: bad &lt;shape');
});

linuxTest("a job that ends in time while the runner is paused has not timed out", async () => {
  const box = new Sandbox();
  box.experiment("e", `echo $$ >&2; echo ready; ${waitingFor("go")}`, "timeout: 1s");
  const runner = box.start(["run", "e"]);
  const run = await box.printed("ready");
  const [deadline, pid] = [Date.now() + 1000, Number(await until(() => run.lines("stderr")[0]))];
  runner.child.kill("SIGSTOP");
  box.write({ go: "" });
  await until(() => processStatus(pid)?.zombie && Date.now() > deadline);
  runner.child.kill("SIGCONT");
  expect([(await runner.done).code, run.record().phase]).toEqual([0, "completed"]);
});

testWith("python3")("the peak of memory is the job's own, or none", async () => {
  const box = new Sandbox();
  await box.ok(["exec", "--", "true"]);
  await box.ok(["exec", "--", "python3", "-c", "b'x' * 150_000_000"]);
  const [small, large] = box.stored().map((run) => run.record().resources.max_rss_bytes);
  expect(small ?? 0).toBeLessThan(5_000_000);
  expect(large).toBeWithin(150_000_000, 200_000_000);
});

test("tokens count in any provider's spelling, and an empty error is none", async () => {
  const box = new Sandbox();
  const call = (usage: object, error?: string) => ({
    type: "llm.call",
    model: "m",
    request: { messages: [] },
    usage,
    error,
  });
  const instance = (error: unknown, id: number) => ({
    type: "agent.event",
    agent: "a",
    kind: "instance",
    data: { id, error },
  });
  const calls = [call({ prompt_tokens: 10, completion_tokens: 1 }, ""), call({ inputTokens: 20, outputTokens: 2 })];
  box.experiment(
    "e",
    printing(...calls, call({ tokens: 9 }), ...["", false, {}, { message: "" }, "boom"].map(instance)),
  );
  const run = await box.run("e");
  expect(run.record()).toMatchObject({
    usage_totals: { input_tokens: 30, output_tokens: 3, llm_calls: 3 },
    warnings: [{ message: expect.stringContaining("leave out 1 LLM call") }],
  });
  expect(await (await box.serve()).api(`/runs/${run.id}/instances`)).toMatchObject({ total: 5, failed: 1 });
});
