import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { withGpus } from "../../src/system/gpus/choice";
import { GpuPool } from "../../src/system/gpus/pool";
import { standInForGpus, uuidOf } from "../support/gpus";
import { Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

const DEVICES = "echo $CUDA_VISIBLE_DEVICES $CUDA_DEVICE_ORDER";

/** One command's pool, in this process. `order` is its place in the line. */
async function user(box: Sandbox, order: string, asked: Parameters<typeof withGpus>[0]) {
  const heard = { waits: undefined as string | undefined, notes: [] as string[], wanted: true };
  const pool = new GpuPool(await withGpus(asked, box.env), {
    order,
    who: order,
    env: box.env,
    notify: (note) => heard.notes.push(note),
    onWait: (reason) => (heard.waits = reason),
  });
  return Object.assign(heard, { take: () => pool.take(() => heard.wanted) });
}

test("auto leaves other programs' GPUs alone, seen or hidden, and is not put off by a desktop", async () => {
  const box = new Sandbox();
  standInForGpus(box, 5, [
    { gpu: 0, mib: 9000, name: "/opt/env/bin/python" },
    { gpu: 1, mib: 9000 },
    { gpu: 2, mib: "[N/A]", name: "python" },
    { gpu: 3, mib: 900 },
    { gpu: 3, mib: 28, name: "nvidia-cuda-mps-server" },
  ]);
  box.experiment("e", DEVICES);
  await box.ok(["run", "e", "--replicates", "2", "--gpus-per-run", "2"]);
  expect(box.stored().flatMap((run) => run.lines())).toEqual(["3,4 PCI_BUS_ID", "3,4 PCI_BUS_ID"]);
});

test("exec waits for a GPU, and says so in the terminal and on the pages", async () => {
  const box = new Sandbox();
  const gpus = standInForGpus(box, 1, [{ gpu: 0, mib: 9000, name: "/opt/env/bin/python" }]);
  const reason = "a GPU: 0 is used by python (process 700)";
  const command = box.start(["exec", "--gpus", "auto", "--", "sh", "-c", DEVICES]);
  const server = await box.serve();
  await until(() => command.output.stderr.includes(`Waiting for ${reason}`));
  const { id, runs } = await server.api("/batches/latest");
  for (const path of [`/batches/${id}`, `/runs/${runs[0].id}`])
    expect(await (await server.get(path)).text()).toContain(reason);
  gpus.show([]);
  expect(await command.done).toMatchObject({ code: 0, stdout: "0 PCI_BUS_ID\n" });
});

test("waiting runs start in the order of their launch, across batches, and a killed runner frees its GPU", async () => {
  const box = new Sandbox();
  standInForGpus(box, 1);
  box.experiment("holder", `echo held; ${waitingFor("never")}`);
  box.experiment("e", 'echo $ADB_SEED >> "$TRIALBOOK_PROJECT_DIR/order"');
  const holder = box.start(["run", "holder", "--gpus", "0"]);
  await box.printed("held");
  const waiting = [];
  for (const gpus of ["auto", uuidOf(0).slice(0, 12), "0"]) {
    const runner = box.start(["run", "e", "--replicates", "2", "--gpus", gpus]);
    await until(() => runner.output.stderr.includes("is used by batch"));
    waiting.push(runner.done);
  }
  holder.child.kill("SIGKILL");
  await Promise.all(waiting);
  expect(readFileSync(`${box.project}/order`, "utf8").replaceAll("\n", "")).toBe("123456");
});

test("runs that share GPUs spread out, and one that wants a whole GPU is not overtaken", async () => {
  const box = new Sandbox();
  standInForGpus(box, 2);
  const halves = await user(box, "a", { gpus_asked: "auto", runs_per_gpu: 2 });
  const held = [await halves.take(), await halves.take(), await halves.take()];
  expect(held.map((lease) => lease.gpus[0])).toEqual(["0", "1", "0"]);
  const whole = await user(box, "b", { gpus_asked: "auto" });
  const late = await user(box, "c", { gpus_asked: "auto", runs_per_gpu: 2 });
  const first = whole.take();
  await until(() => whole.waits === "a GPU: 0, 1 are used by a");
  const second = late.take();
  await until(() => late.waits === "a GPU: 0 is used by a; 1 is kept for b, which came first");
  for (const lease of held.slice(0, 2)) lease[Symbol.dispose]();
  expect([(await first).gpus, (await second).gpus]).toEqual([["1"], ["0"]]);
});

test("a run that must wait for another program anyway keeps nobody from the free GPU", async () => {
  const box = new Sandbox();
  standInForGpus(box, 2, [{ gpu: 1, mib: 9000 }]);
  const pair = await user(box, "a", { gpus_asked: "auto", gpus_per_run: 2 });
  const waiting = pair.take();
  await until(() => pair.waits === "2 GPUs: 1 is used by another program");
  expect((await (await user(box, "b", { gpus_asked: "auto" })).take()).gpus).toEqual(["0"]);
  pair.wanted = false;
  expect(await waiting).toBeUndefined();
});

test("a list passes over a GPU that is in use, and shares it only if it names no other", async () => {
  const box = new Sandbox();
  standInForGpus(box, 2, [{ gpu: 0, mib: 9000, name: "vllm" }]);
  expect((await (await user(box, "a", { gpus: ["0", "1"] })).take()).gpus).toEqual(["1"]);
  const only = await user(box, "b", { gpus: ["0"] });
  expect([(await only.take()).gpus, only.notes]).toEqual([["0"], [expect.stringContaining("used by vllm")]]);
});

test("no run gets a device outside a preset list, also when it is resumed under another", async () => {
  const box = new Sandbox();
  standInForGpus(box, 8);
  box.experiment("e", `${DEVICES}; [ $CUDA_VISIBLE_DEVICES = 2,3 ]`);
  const run = await box.run("e", ["--gpus", "0,1", "--gpus-per-run", "2"], { env: { CUDA_VISIBLE_DEVICES: "4,5" } });
  expect([run.lines(), run.record().gpu]).toEqual([["4,5"], "4,5"]);
  expect(run.stderr).toContain("--gpus 0,1 counts within CUDA_VISIBLE_DEVICES=4,5");
  await box.ok(["run", "--resume", run.record().batch], { env: { CUDA_VISIBLE_DEVICES: "2,3" } });
});

test.each([
  ["auto", "4, 5", "4,5"],
  ["5", "4,5", "5"],
  ["auto", "0,2,-1,1", "0,2"],
  ["3", uuidOf(3), uuidOf(3)],
  ["2", "4,5", /outside CUDA_VISIBLE_DEVICES=4,5/],
  ["auto", "", /allows no GPU/],
  ["9", undefined, /knows no GPU 9/],
  [`0,${uuidOf(0)}`, undefined, /names one GPU twice/],
])("--gpus %s under the list %p", async (asked, preset, expected) => {
  const box = new Sandbox();
  standInForGpus(box, 6);
  const found = withGpus(
    { gpus_asked: asked === "auto" ? asked : asked.split(","), gpus: [] },
    { ...box.env, CUDA_VISIBLE_DEVICES: preset },
  );
  if (typeof expected === "string") expect((await found).gpus.join()).toBe(expected);
  else await expect(found).rejects.toThrow(expected);
});

test("auto with a broken driver says what nvidia-smi said, and writes nothing", async () => {
  const box = new Sandbox();
  box.write({ broken: "" }, standInForGpus(box, 1).dir);
  box.experiment("e", ":");
  expect((await box.cli(["run", "e", "--gpus", "auto"])).stderr).toContain(
    "couldn't communicate with the NVIDIA driver",
  );
  expect((await box.json(["batches"])).total).toBe(0);
});
