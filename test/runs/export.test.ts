import { expect, test } from "bun:test";
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { printing, Sandbox, waitingFor } from "../support/sandbox";

const SCRIPT = `echo model > model.bin
echo '{"type": "metric", "name": "loss", "value": '$((TRIALBOOK_PARAM_A + ADB_SEED))'}'
${printing({ type: "artifact", name: "model", path: "model.bin" })}`;
const WORKLOAD = "params: {a: 1}\nresults: {loss: min}";

const filesIn = (dir: string) => [...new Bun.Glob("**").scanSync({ cwd: dir, dot: true })];
const holding = (dir: string, text: string) =>
  filesIn(dir).filter((path) => readFileSync(join(dir, path), "latin1").includes(text));

test("another person serves an export, merges it, gets the same verdict and repeats a run", async () => {
  const [box, other] = [new Sandbox(), new Sandbox()];
  box.experiment("e", SCRIPT, WORKLOAD);
  await box.ok(["run", "e", "--grid", "a=1,5,31337", "--replicates", "2"]);
  const [{ id }] = box.stored();
  await box.ok(["note", id, "the one"]);
  const [dir, where] = [join(box.root, "out"), "params.a < 9"];
  expect(await box.json(["export", "--where", where, dir])).toMatchObject({ runs: 4, conditions: 2, left_out: [] });
  expect(holding(dir, '"a": 31337')).toEqual([]);

  const server = await other.serve(["--home", dir]);
  expect(await server.api("/runs")).toMatchObject({ total: 4, problems: [] });
  expect(await server.api(`/runs/${id}/notes`)).toMatchObject({ note: "the one" });
  expect(await (await server.get(`/api/v1/runs/${id}/artifacts/model.bin`)).text()).toBe("model\n");
  expect((await server.api("/batches/latest")).notes).toEqual(["only 4 of its 6 runs were exported"]);

  await other.spawn(["cp", "-a", `${dir}/.`, other.home]).done;
  const verdict = async (user: Sandbox) => (await user.json(["compare", "e", "--where", where])).conditions;
  expect(await verdict(other)).toEqual(await verdict(box));
  expect(await other.json(["rerun", id])).toMatchObject({ same: true });
});

test("nothing private is in an export, even what was not known to be secret when it was recorded", async () => {
  const box = new Sandbox();
  const script = `echo "late hush-\\"late\\"-0123456789 token-for-these-tests $MY_API_KEY"
echo hush-scratch | tee scratch "$TRIALBOOK_CHECKPOINT_DIR/c" > id_rsa; echo $MY_API_KEY > config.txt
mkdir -p "$ADB_RUN_DIR/artifacts"; cp scratch "$ADB_RUN_DIR/artifacts/undeclared"
${printing({ type: "artifact", name: "a", path: "id_rsa" }, { type: "artifact", name: "b", path: "config.txt" })}; exit 1`;
  box.write({ ".env": "MY_API_KEY=hush-from-the-env-file\n" });
  box.experiment("e", 'sh "$TRIALBOOK_PROJECT_DIR/job.sh"', "env_file: .env\nparams: {a: x}", {
    "prod.env": "A=hush-1",
  });
  box.write({ "job.sh": script });
  await box.cli(["run", "e", "--set", "a=hush-in-a-param"]);
  const { batch, runs } = await box.json(["run", "e", "--detach", "--on-finish", "echo hush-webhook"]);
  await box.cli(["wait", batch]);
  appendFileSync(join(box.home, "batches", batch, "runner.log"), "hush-log");
  expect(holding(box.home, "hush").length).toBeGreaterThan(10);

  const dir = join(box.root, "out");
  const env = { LATE_TOKEN: 'hush-"late"-0123456789', PARAM_SECRET: "hush-in-a-param" };
  const reply = await box.json(["export", dir], { env });
  expect([holding(dir, "hush"), holding(dir, "token-for")]).toEqual([[], []]);
  expect(holding(dir, "late [masked LATE_TOKEN] [masked TRIALBOOK_TOKEN] [masked MY_API_KEY]")).toHaveLength(1);
  expect(reply.left_out.map(({ path, reason }) => `${path.split("/").at(-1)}: ${reason}`).sort()).toEqual([
    `${box.stored()[0].id}: its params hold the secret PARAM_SECRET`,
    "config.txt: it holds the secret MY_API_KEY",
    "id_rsa: it looks private",
    "prod.env: it looks private",
  ]);

  expect((await box.cli(["rerun", runs[0].id, "--home", dir])).stderr).toContain("exported without prod.env");
  box.write({ "job.sh": "cat prod.env" });
  expect((await box.ok(["run", "e", "--home", dir])).stdout).toContain("A=hush-1");
});

test("a live run and a damaged one are named, and the rest is exported", async () => {
  const box = new Sandbox();
  box.experiment("e", `[ $ADB_SEED != 3 ] || { echo ready; ${waitingFor("never")}; }`);
  box.start(["run", "e", "--replicates", "3"]);
  await box.printed("ready");
  writeFileSync(join(box.stored()[0].dir, "notes.json"), "{");
  const { stdout, stderr } = await box.ok(["export", "../out"]);
  expect(stdout).toContain("Exported 1 run.");
  expect(stderr).toMatch(/since it has not ended: runs\/.*since cannot read .*notes\.json/s);
});

test("a run whose record cannot be read is named as left out, and one with a torn line is not", async () => {
  const box = new Sandbox();
  box.experiment("e", SCRIPT, WORKLOAD);
  await box.ok(["run", "e", "--replicates", "3"]);
  const [unread, torn] = box.stored();
  writeFileSync(join(unread.dir, "run.json"), "{");
  appendFileSync(join(torn.dir, torn.chunks()[0]), '{"v":0');
  const left_out = [{ path: expect.stringContaining(unread.id), reason: expect.stringContaining("cannot read") }];
  expect(await box.json(["export", "../all"])).toMatchObject({ runs: 2, left_out });
  expect(await box.json(["export", "--where", "seed < 3", "../some"])).toMatchObject({ runs: 1, left_out });
});

test("an export that is refused writes nothing", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  await box.run("e");
  const refusals = {
    "not an empty folder": ["."],
    "inside the home": [`${box.home}/out`],
    "the filter is blank": ["--where", "", "new/out"],
    "nothing to export": ["--where", "seed = 9", "new/out"],
  };
  for (const [message, args] of Object.entries(refusals))
    expect((await box.cli(["export", ...args])).stderr).toContain(message);
  expect([readdirSync(box.project).sort(), existsSync(`${box.home}/out`)]).toEqual([
    ["experiments", "trialbook.yaml"],
    false,
  ]);
});

test("an export that is merged back, keeping the newer of two files, changes no record and no event", async () => {
  const box = new Sandbox();
  box.experiment("e", `echo hush-0123456789 | tr 0 _\n${SCRIPT}`, WORKLOAD);
  await box.ok(["run", "e", "--grid", "a=1,2"]);
  for (const { id } of box.stored()) await box.ok(["note", id, "hush-_123456789"]);
  const dir = join(box.root, "out");
  const env = { LATE_TOKEN: "hush-_123456789" };
  expect(await box.json(["export", "--where", "params.a = 1", dir], { env })).toMatchObject({ masked: 2 });

  const secondOf = (path: string) => Math.floor(statSync(path).mtimeMs / 1000);
  const differing = filesIn(dir).filter(
    (path) => !path.includes("/control/") && !readFileSync(join(dir, path)).equals(readFileSync(join(box.home, path))),
  );
  expect(differing).toHaveLength(4);
  expect(differing.filter((path) => secondOf(join(dir, path)) >= secondOf(join(box.home, path)))).toEqual([]);
});

test("a tuning that is exported without its failed runs is still compared on fresh seeds alone", async () => {
  const [box, other] = [new Sandbox(), new Sandbox()];
  box.experiment("e", `[ "$TRIALBOOK_PARAM_A" != 4 ] || exit 1\n${SCRIPT}`, WORKLOAD);
  await box.cli(["tune", "e", "--space", "a=1..4", "--max-runs", "20"]);
  const dir = join(box.root, "out");
  const { runs } = await box.json(["export", "--where", "state = 'completed'", dir]);
  expect(runs).toBeLessThan(box.stored().length);

  const compare = ["compare", "--batch", "latest"];
  const verdict = await box.json(compare);
  expect(JSON.stringify(verdict)).toContain("since earlier ones chose these conditions");
  expect(await other.json([...compare, "--home", dir])).toEqual(verdict);
  const server = await other.serve(["--home", dir]);
  expect((await server.get(`/batches/${(await server.api("/batches/latest")).id}`)).status).toBe(200);
});

test("a part of a race that has decided nothing yet brings no ending to a merge", async () => {
  const box = new Sandbox();
  box.experiment("e", `[ "$ADB_SEED" = 1 ] || { echo held; sleep 999; }\n${SCRIPT}`, WORKLOAD);
  const race = box.start(["race", "e", "--grid", "a=1,2"]);
  await box.printed("held");
  race.child.kill("SIGKILL");
  await race.child.exited;
  const dir = join(box.root, "out");
  await box.ok(["export", "--where", "state = 'completed'", dir]);
  expect([box.home, dir].flatMap(filesIn).filter((path) => path.endsWith("decisions.jsonl"))).toEqual([]);
  expect((await box.cli(["run", "--resume", "latest", "--home", dir])).stderr).toContain("only a part of batch");
});

test("a race that stored runs decided is in an export of the whole home", async () => {
  const box = new Sandbox();
  box.experiment("e", SCRIPT, WORKLOAD);
  await box.ok(["race", "e", "--grid", "a=1,5"]);
  const before = box.stored().length;
  await box.ok(["race", "e", "--grid", "a=1,5"]);
  expect(box.stored()).toHaveLength(before);
  const [dir, compare] = [join(box.root, "out"), ["compare", "--batch", readdirSync(`${box.home}/batches`).sort()[1]]];
  await box.ok(["export", dir]);
  expect(await box.json([...compare, "--home", dir])).toEqual(await box.json(compare));
});
