import { expect } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Sandbox, waitingFor } from "../../test/support/sandbox";
import { SAVES_ON_USR1 } from "../../test/support/savers";
import { until } from "../../test/support/until";
import { startSlurm, slurmTest as test } from "./cluster";

const LONG = 300_000;

test(
  "a sweep goes out as throttled arrays, waits as queued, and is sent once by --ensure",
  async () => {
    const box = new Sandbox();
    const slurm = await startSlurm(box);
    const alone = 'mkdir "$TRIALBOOK_PROJECT_DIR/busy" || exit 9';
    const script = `${alone}; ${waitingFor("go")}; echo "$SLURM_JOB_PARTITION $SLURM_MEM_PER_NODE \${TRIALBOOK_TOKEN-none}"; rmdir "$TRIALBOOK_PROJECT_DIR/busy"`;
    box.experiment("e", script, "params: {a: 1}\nenv: [TRIALBOOK_*]");
    box.write({ "trialbook.yaml": "slurm: {partition: closed, memory: 100M, time: 10}" });
    const command = [
      "run",
      "e",
      "--grid",
      "a=1,2,3",
      "--replicates",
      "2",
      "--ensure",
      "--on",
      "slurm",
      "--partition",
      "main",
      "--jobs",
      "1",
    ];
    const { runs } = await slurm.json(...command);
    await until(() => box.stored().length === 1, 60_000);
    const states = async () =>
      (await slurm.json("runs")).runs
        .map(({ state }) => state)
        .sort()
        .join(" ");
    await until(async () => (await states()) === "queued queued queued queued queued running");
    expect((await slurm.json("show", runs[5].id)).reason).toMatch(/^Slurm task 2_1: PENDING \(Dependency\)/);
    expect((await slurm.cli(...command)).stdout).toContain("Nothing to do");

    await slurm.cli("stop", runs[1].id);
    await slurm.inside("scancel", "1_2");
    expect(await slurm.json("show", runs[2].id)).toMatchObject({
      state: "cancelled",
      reason: expect.stringContaining("Slurm task 1_2"),
    });
    box.write({ go: "" });
    await slurm.drained();
    expect(box.stored().map((run) => [run.record().slurm_job, run.lines()[0]])).toEqual(
      ["1_0", "1_3", "2_0", "2_1"].map((task) => [task, "main 100 none"]),
    );

    expect((await slurm.json(...command)).runs.map(({ condition }) => condition)).toEqual([
      runs[1].condition,
      runs[2].condition,
    ]);
    await slurm.drained();
    expect(await states()).toBe("completed completed completed completed completed completed");
  },
  LONG,
);

test(
  "a rejected job leaves nothing queued; stop cancels; a task that Slurm killed says why",
  async () => {
    const box = new Sandbox();
    const slurm = await startSlurm(box);
    box.experiment("e", `trap 'exit 0' TERM; echo ready; (${waitingFor("kill-$ADB_SEED")}; kill -9 $PPID) & wait`);
    const rejected = await slurm.cli("run", "e", "--on", "slurm", "--partition", "nowhere");
    expect(rejected).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("invalid partition specified: nowhere"),
    });
    expect([readdirSync(join(box.home, "batches")), (await slurm.json("runs")).total]).toEqual([[], 0]);

    const { batch, runs } = await slurm.json("run", "e", "--on", "slurm", "--replicates", "4");
    const ready = (count: number) =>
      until(() => box.stored().filter((run) => run.lines().length > 0).length === count, 60_000);
    await ready(2);
    const job = box.stored()[0].record().slurm_job.split("_")[0];
    await slurm.inside("scancel", `${job}_0`);
    await ready(3);
    expect(box.stored()[0].record()).toMatchObject({
      phase: "interrupted",
      reason: expect.stringMatching(/JOB \d+ ON .* CANCELLED AT/),
    });

    // KILL leaves the runner no last word, so the answer has to come from Slurm, well before the heartbeat is stale.
    box.write({ "kill-2": "" });
    await ready(4);
    utimesSync(join(box.stored()[1].dir, "run.json"), new Date(), new Date(Date.now() - 20_000));
    expect(await slurm.json("show", runs[1].id)).toMatchObject({
      state: "interrupted?",
      reason: expect.stringContaining(`Slurm task ${job}_1`),
    });

    const waiting = await slurm.json("run", "e", "--on", "slurm", "--partition", "closed");
    await until(async () => (await slurm.json("show", waiting.runs[0].id)).reason.includes("PartitionDown"));
    for (const id of [waiting.batch, batch])
      expect((await slurm.cli("stop", id)).stdout).toContain("stopped: interrupted");
    await slurm.drained();
    expect(
      box
        .stored()
        .slice(2)
        .map((run) => run.record().reason),
    ).toEqual(["stopped on request", "stopped on request"]);
  },
  LONG,
);

test(
  "a preempted task gets USR1 and its grace period, and is requeued as an attempt that finds its checkpoint",
  async () => {
    const box = new Sandbox();
    const slurm = await startSlurm(box);
    const script = `#!/bin/bash
    trap : EXIT; saved="$TRIALBOOK_CHECKPOINT_DIR/saved"; [ -e "$saved" ] && exec echo resumed
    python3 train.py && touch "$saved"`;
    box.experiment("e", "", "", { "run.sh": script, "train.py": SAVES_ON_USR1 });
    const command = ["run", "e", "--on", "slurm", "--ensure"];
    await slurm.json(...command);
    await until(() => box.stored()[0].lines().includes("ready"), 60_000);
    await slurm.inside(
      "sbatch",
      "-p",
      "urgent",
      "-c",
      "2",
      "-o",
      "/dev/null",
      "--wrap",
      "until [ -e go ]; do sleep 0.1; done",
    );
    await until(
      async () => (await slurm.inside("squeue", "-h", "-p", "urgent", "-o", "%T")).stdout.trim() === "RUNNING",
      120_000,
    );
    expect((await slurm.cli(...command)).stdout).toContain("Nothing to do");
    box.write({ go: "" });
    await slurm.drained();
    const [first, second] = box.stored();
    expect([first.record().phase, first.lines()]).toEqual(["interrupted", ["ready", "saving", "saved"]]);
    expect(second.record()).toMatchObject({
      phase: "completed",
      previous_attempt: first.id,
      batch: first.record().batch,
    });
    expect(second.lines()).toEqual(["resumed"]);
    expect((await slurm.json("stop", first.record().batch)).state).toBe("completed");
  },
  LONG,
);

test(
  "an unedited scikit-learn script that uses MLflow is swept on Slurm, and compare gives its verdict",
  async () => {
    const box = new Sandbox();
    const slurm = await startSlurm(box);
    const workload =
      "params: {depth: 2}\nresults: {accuracy: max}\nargs: flags\nseed_flag: --seed\ncapture: {mlflow: true}";
    const script = `MLFLOW_DISABLE_TELEMETRY=true exec "${process.env.INTEROP_SKLEARN_PYTHON}" forest.py "$@"`;
    box.experiment("forest", script, workload, {
      "forest.py": await Bun.file(join(import.meta.dir, "forest.py")).text(),
    });
    await slurm.json("run", "forest", "--grid", "depth=2,10", "--replicates", "3", "--on", "slurm");
    await slurm.drained();
    const { verdict, conditions } = await slurm.json("compare", "forest");
    expect([verdict, conditions.map(({ params, n }) => [params.depth, n])]).toEqual([
      "winner",
      [
        [10, 3],
        [2, 3],
      ],
    ]);
    expect(conditions[0].mean).toBeGreaterThan(0.9);
  },
  LONG,
);
