// Scripts that know nothing of Trialbook chart while they run, two at once in one folder.
import { expect, test } from "bun:test";
import { testIf } from "../../test/support/needs";
import { Sandbox } from "../../test/support/sandbox";
import { until } from "../../test/support/until";
import { python, QUIET, script, seriesOf } from "./support";

const PATIENCE_MS = 200_000;

/** Ends the scripts once the server shows something of each under `path`. */
async function sideBySide(commands: string[][], path: string, isShown: (reply) => boolean, env = {}) {
  const box = new Sandbox();
  const server = await box.serve();
  const jobs = commands.map((command, at) =>
    box.start(["exec", "--auto", "--name", `job${at}`, "--", ...command], { env: { ...QUIET, ...env } }),
  );
  const runs = [];
  for (const [at, job] of jobs.entries()) {
    const run = await until(() => box.stored().find((one) => one.record().experiment === `job${at}`), PATIENCE_MS);
    await until(async () => {
      if (job.child.exitCode !== null) return true;
      const response = await server.get(`/api/v1/runs/${run.id}/${path}`);
      return (response.ok && isShown(await response.json())) || (await Bun.sleep(300));
    }, PATIENCE_MS);
    if (job.child.exitCode !== null) throw new Error(job.output.stderr);
    runs.push(run);
  }
  box.write({ enough: "" });
  await Promise.all(jobs.map(({ done }) => done));
  for (const run of runs) expect([run.record().phase, run.record().warnings]).toEqual(["completed", undefined]);
  return runs;
}

for (const [name, library, interpreter, env] of [
  ["tensorboardX", "tensorboardX", python],
  ["PyTorch's SummaryWriter", "torch", process.env.INTEROP_TORCH_PYTHON],
  ["W&B", "wandb", python],
  ["W&B with a folder of its own", "wandb", python, { SAVE_DIR: "." }],
] as const) {
  testIf(interpreter !== undefined, "micromamba")(name, async () => {
    const commands = [1, 2].map((scale) => [interpreter, script("train"), library, String(scale)]);
    const runs = await sideBySide(commands, "series?name=loss", ({ count }) => count > 0, env);
    for (const [at, run] of runs.entries()) {
      const stored = library === "wandb" ? Number : Math.fround;
      const steps = Number(run.lines().findLast((line) => /^\d+$/.test(line)));
      const { loss, ...others } = seriesOf(run);
      expect(loss.map((point) => point.slice(0, 2))).toEqual(
        Array.from({ length: steps }, (_, step) => [step, stored((at + 1) / (1 + step))]),
      );
      expect(others).toEqual({});
    }
  });
}

test("Inspect", async () => {
  const commands = ["yes", "no"].map((answer) => [python, script("evaluate"), answer]);
  const runs = await sideBySide(commands, "events?type=agent.event", ({ events }) => events.length > 0);
  expect(runs.map((run) => run.record().metrics["instance/includes"])).toMatchObject([
    { last: 0.25, count: 40 },
    { last: 0.75, count: 40 },
  ]);
  expect(runs[0].events("agent.event").find(({ data }) => data.id === 3).data.meta).toEqual({ half: 1 });
});
