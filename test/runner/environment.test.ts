import { expect, test } from "bun:test";
import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox";

test("device, thread, cache, offline and module settings pass, and those that can change a result are recorded", async () => {
  const box = new Sandbox();
  box.experiment("e", "env");
  const numeric = { OMP_NUM_THREADS: "2", CUBLAS_WORKSPACE_CONFIG: ":4096:8", LOADEDMODULES: "cuda/12" };
  const others = { WANDB_MODE: "offline", HF_HUB_OFFLINE: "1", HF_HOME: "/hf", ROCR_VISIBLE_DEVICES: "3" };
  const run = await box.run("e", [], { env: { ...numeric, ...others, HF_HUB_TOKEN: "t", WANDB_RUN_ID: "r" } });
  const got = Object.fromEntries(run.lines().map((line) => line.split("=")));
  expect(got).toMatchObject({ ...numeric, ...others });
  expect([got.HF_HUB_TOKEN, got.WANDB_RUN_ID]).toEqual([undefined, undefined]);
  expect(Object.fromEntries(Object.entries(run.record().env).filter(([name]) => /^[A-Z]/.test(name)))).toEqual(numeric);
});

test("a variable that the code reads and the run does not get is named", async () => {
  const box = new Sandbox();
  box.experiment("e", "OWN=1; echo $OWN $SPLIT $UNSET", "", { "a.py": 'os.environ.get("DATA_DIR", "data")' });
  const { stderr } = await box.run("e", [], { env: { DATA_DIR: "/d", SPLIT: "dev", OWN: "2", UNREAD: "1" } });
  expect(stderr).toContain("add to workload.yaml: env: [DATA_DIR, SPLIT]");
});

const DOT_ENV =
  '\ufeff# keys\r\nexport MY_API_KEY="sk-0123456789abcdef"\r\nHOST=a\r\nURL=http://$' + "{HOST}/v1 # here\r\n";

test("env_file passes its variables, under the caller's own, and masks its secrets", async () => {
  const box = new Sandbox();
  box.write({ ".env": DOT_ENV });
  box.experiment("e", "echo $MY_API_KEY $URL; grep -c HOST .env", "env_file: .env\nsecrets: [MY_API_KEY]");
  expect((await box.run("e", [], { env: { HOST: "b" } })).lines()).toEqual(["[masked MY_API_KEY] http://b/v1", "2"]);
  expect((await box.spawn(["grep", "-r", "sk-01", box.home]).done).code).toBe(1);
});

test("in env_file, a # inside a value is no comment", async () => {
  const box = new Sandbox();
  box.write({ ".env": '## a#b\nA=org/model#v2 # note\nB=#fff\nC="x#y # z"# note\nD=a##b\n#E=1\n' });
  box.experiment("e", 'echo "$A|$B|$C|$D|$E"', "env_file: .env");
  expect((await box.run("e")).lines()).toEqual(["org/model#v2|#fff|x#y # z|a##b|"]);
});

test("without env_file, a failure suggests it, and a .env that the script loads itself is masked all the same", async () => {
  const box = new Sandbox();
  box.write({ ".env": "MY_API_KEY=sk-0123456789abcdef\n" });
  box.experiment("e", `. "$TRIALBOOK_PROJECT_DIR/.env"; echo $MY_API_KEY; echo "KeyError: 'MY_API_KEY'" >&2; exit 1`);
  const run = await box.run("e");
  expect(run.stderr).toContain("Add to workload.yaml: env_file: .env");
  await box.ok(["exec", "--", "sh", "-c", ". ./.env; echo $MY_API_KEY"]);
  expect(box.stored().flatMap((one) => one.lines())).toEqual(["[masked MY_API_KEY]", "[masked MY_API_KEY]"]);
});

test("names are not masked, and passwords are, in a variable or in an address", async () => {
  const box = new Sandbox();
  const metric = (variable: string) => `echo '{"type": "metric", "name": "'$${variable}'", "value": 1}'`;
  const script = `${metric("METRIC_KEY")}; ${metric("BEST_KEY")}; echo $METRIC_KEY $PGPASSWORD $DATABASE_URL 8f3a9c1d77e2b4`;
  box.experiment("e", script, 'env: ["*"]\nparams: {on: val_accuracy}');
  const names = { METRIC_KEY: "val_accuracy", BEST_KEY: "eval/macro_f1" };
  const run = await box.run("e", [], {
    env: { ...names, PGPASSWORD: "hunter2", DATABASE_URL: "postgres://me:8f3a9c1d77e2b4@db/x" },
  });
  expect(Object.keys(run.record().metrics).sort()).toEqual(Object.values(names).sort());
  expect(run.lines()).toEqual(["val_accuracy [masked PGPASSWORD] [masked DATABASE_URL] [masked DATABASE_URL]"]);
});

test("private files are named at launch, stay closed in every copy, and are never shown", async () => {
  const box = new Sandbox();
  const files = (mark: string) => ({
    "prod.env": `A=${mark}`,
    "closed.cfg": mark,
    "gcp.json": `{"private_key": "-----BEGIN PRIVATE KEY-----\\n${mark}"}`,
    "open.py": mark.replace("hidden", "shown"),
  });
  const dir = box.experiment("e", "cat prod.env >/dev/null", "", files("hidden-1"));
  chmodSync(join(dir, "closed.cfg"), 0o600);
  chmodSync(join(dir, "run.sh"), 0o700);
  const first = await box.run("e");
  expect([first.code, first.stderr]).toEqual([
    0,
    expect.stringContaining("closed.cfg, gcp.json, prod.env look private"),
  ]);
  const copy = `${box.project}/experiments/${(await box.ok(["new", "copy", "--based-on", "e", "--copy"])).stdout.trim()}`;
  const stored = join(box.home, "sources", first.record().source.slice(-64), "files");
  const closed = [`${stored}/prod.env`, `${stored}/run.sh`, `${first.dir}/workspace/gcp.json`, `${copy}/closed.cfg`];
  expect(closed.map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0, 0]);
  box.write(files("hidden-2"), dir);
  const second = await box.run("e");
  const page = await (await (await box.serve()).get(`/diff?a=${first.id}&b=${second.id}`)).text();
  expect([page.includes("shown-"), page.includes("hidden-")]).toEqual([true, false]);
});

test.each([
  ["exec python3 train.py", "train.py, add that to sources"],
  ["exec python3 -c 'import lab.model'", "lab, add that to sources"],
  ["cat data/train.csv", "data/train.csv, add that to inputs"],
])("%s fails for want of the project's file, and says how to get it", async (script, advice) => {
  const box = new Sandbox();
  box.write({ "train.py": "", "lab/model.py": "", "data/train.csv": "" });
  box.experiment("e", script, "capture: {auto: true}");
  const warnings = (await box.run("e")).record().warnings.map(({ message }) => message);
  expect(warnings).toEqual([expect.stringContaining(advice)]);
});
