import { expect, test } from "bun:test";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { testWith } from "../support/needs";
import { printing, Sandbox, waitingFor } from "../support/sandbox";

const sha256 = (text: string) => Bun.CryptoHasher.hash("sha256", text, "hex");

test("a run is laid out as the specification says", async () => {
  const box = new Sandbox();
  const usage = { input_tokens: 7, output_tokens: 3 };
  const call = { type: "llm.call", model: "m", request: { messages: [] }, usage, cost_usd: 0.25 };
  const instance = (id: number, ok: boolean) => ({
    type: "agent.event",
    agent: "a",
    kind: "instance",
    data: { id, scores: { ok } },
  });
  const loss = [3, 1, 2].map((value, step) => ({ type: "metric", name: "loss", value, step }));
  box.experiment(
    "e",
    printing(...loss, call, call, instance(1, true), instance(2, false)),
    "params: {lr: 1.0}\nresults: {loss: min}",
  );
  const run = await box.run("e");
  const record = run.record();

  expect(run.dir).toBe(join(box.home, "runs", record.condition, record.run));
  expect(readdirSync(run.dir).sort()).toEqual(["artifacts", "control", "events-00001.jsonl", "run.json", "workspace"]);
  const condition = `{"experiment":"e","params":{"lr":1},"source":"${record.source}"}`;
  expect(record.condition).toBe(sha256(condition));
  expect(await Bun.file(join(box.home, "conditions", `${record.condition}.json`)).json()).toEqual(
    JSON.parse(condition),
  );
  expect(readFileSync(join(run.dir, "run.json"), "utf8")).toBe(`${JSON.stringify(record, null, 2)}\n`);
  expect(Object.keys(record)).toEqual(Object.keys(record).sort());
  expect(record).toMatchObject({
    phase: "completed",
    status: "completed",
    seed: 1,
    replicate: 1,
    params: { lr: 1 },
    realized_params: { lr: 1 },
    project: "lab",
    frozen: true,
    exit_code: 0,
    summary: { loss: 2 },
    metrics: { loss: { last: 2, min: 1, max: 3, count: 3 }, "instance/ok": { last: 0.5, count: 2 } },
    usage_totals: { input_tokens: 14, output_tokens: 6, llm_calls: 2 },
    cost_usd: 0.5,
    owner: { host: hostname() },
    env: { platform: `${process.platform}-${process.arch}` },
  });
  const types = run.events().map(({ type }) => type);
  expect([...types.slice(0, 2), types.at(-1)]).toEqual(["run.start", "run.status", "run.end"]);
  expect(run.envelopes()[0]).toMatchObject({ v: 0, run: run.id, seq: 0, ts: expect.stringMatching(/\.\d{3}Z$/) });
  const batch = await Bun.file(join(box.home, "batches", record.batch, "batch.json")).json();
  expect(batch.runs).toEqual([{ id: run.id, condition: record.condition, seed: 1, replicate: 1 }]);
  expect(readFileSync(join(box.home, "changes", `${hostname()}.log`), "utf8")).toContain(run.id);
  expect(run.stdout).toMatch(/completed in .* loss=2\n$/);
});

test("the source's identity is the manual's test vector", async () => {
  const box = new Sandbox();
  box.write({ "data.txt": "1\n", "images/a.png": "never read" });
  box.experiment("e", "echo hello", "inputs: [data.txt]\nlinks: {images: v3}\nargs: flags");
  const [, canonical, hash] =
    /```text\n(\{"args".*)\n(content:sha256:\w+)\n```/.exec(
      await Bun.file(join(import.meta.dir, "../../docs/run-store.md")).text(),
    ) ?? [];
  expect(hash).toBe(`content:sha256:${sha256(canonical)}`);
  expect((await box.run("e")).record().source).toBe(hash);
});

test("code, run bits, inputs and labels change the condition, and nothing else does", async () => {
  const box = new Sandbox();
  const workload = "sources: [./src/]\ninputs: [data]\nlinks: {images: v1}\nignore: ['*.ckpt']\n";
  box.write({ "src/model.py": "a", "data/train.csv": "1", "images/x": "" });
  const dir = box.experiment("e", "cat src/model.py data/train.csv; echo; echo changed > src/model.py", workload, {
    "lib.py": "",
  });
  const source = async () => (await box.json(["run", "e", "--dry-run"])).source;
  const seen = [await source()];

  const unread = {
    "README.md": "x",
    "results/a.csv": "x",
    ".env.local": "x",
    "a.ckpt": "x",
    "env/pyvenv.cfg": "",
    "__pycache__/a": "",
  };
  box.write({ ...unread, "workload.yaml": `${workload}timeout: 1h\nresults: {a: max}\nenv: [X]` }, dir);
  box.write({ "images/y": "new" });
  expect(await source()).toBe(seen[0]);
  expect(existsSync(box.home)).toBe(false);

  const changes = [
    () => box.write({ "src/model.py": "b" }),
    () => box.write({ "data/train.csv": "2" }),
    () => chmodSync(join(dir, "lib.py"), 0o755),
    () => box.write({ "workload.yaml": workload.replace("v1", "v2") }, dir),
  ];
  for (const change of changes) {
    change();
    seen.push(await source());
  }
  expect(new Set(seen).size).toBe(5);

  await box.ok(["run", "e", "--replicates", "2"]);
  expect(box.stored().map((run) => run.lines())).toEqual([["b2"], ["b2"]]);
  expect(readdirSync(join(box.stored()[0].dir, "workspace")).sort()).toEqual([
    "data",
    "images",
    "lib.py",
    "run.sh",
    "src",
  ]);
  expect(readdirSync(join(box.home, "sources"))).toHaveLength(1);
});

test("seeds continue from the highest used, even when launches race, and the condition is written once", async () => {
  const box = new Sandbox();
  box.experiment("e", "echo $ADB_SEED");
  await box.ok(["run", "e", "--seed", "10", "--replicates", "2"]);
  const condition = join(box.home, "conditions", readdirSync(join(box.home, "conditions"))[0]);
  const before = statSync(condition).ino;
  await Promise.all([1, 2, 3].map(() => box.ok(["run", "e", "--replicates", "2"])));
  expect(
    box
      .stored()
      .flatMap((run) => run.lines())
      .sort(),
  ).toEqual(["10", "11", "12", "13", "14", "15", "16", "17"]);
  expect(statSync(condition).ino).toBe(before);
});

test("a checkpoint is found again by the same condition and seed, until an attempt completes", async () => {
  const box = new Sandbox();
  box.experiment("e", 'cd "$TRIALBOOK_CHECKPOINT_DIR"; ls; [ -e saved ] || { touch saved; exit 3; }');
  const attempts = [];
  for (const seed of ["1", "2", "1", "1"]) attempts.push(await box.run("e", ["--seed", seed]));
  expect(attempts.map((run) => [run.code, run.lines()])).toEqual([
    [3, []],
    [3, []],
    [0, ["saved"]],
    [3, []],
  ]);
});

test("two live runs of one condition and seed keep their checkpoints apart", async () => {
  const box = new Sandbox();
  const first = `touch "$TRIALBOOK_PROJECT_DIR/begun" saved; echo ready; ${waitingFor("go")}`;
  box.experiment("e", `cd "$TRIALBOOK_CHECKPOINT_DIR"; [ -e "$TRIALBOOK_PROJECT_DIR/begun" ] || { ${first}; }; ls`);
  const runner = box.start(["run", "e", "--seed", "1"]);
  const earlier = await box.printed("ready");
  expect((await box.run("e", ["--seed", "1"])).lines()).toEqual([]);
  box.write({ go: "" });
  await runner.done;
  expect(earlier.lines()).toEqual(["ready", "saved"]);
});

test("an artifact declared in the checkpoint folder outlasts it, and a declared folder is named as one", async () => {
  const box = new Sandbox();
  const declare = `printf '{"type":"artifact","name":"m","path":"%s"}\\n'`;
  const model = '"$TRIALBOOK_CHECKPOINT_DIR/best.pt"';
  box.experiment("e", `echo weights > ${model}; mkdir plots; ${declare} ${model} plots`);
  const run = await box.run("e");
  expect(run.events("artifact")[0]).toMatchObject({ path: "artifacts/checkpoint/best.pt", bytes: 8 });
  expect(readFileSync(join(run.dir, "artifacts/checkpoint/best.pt"), "utf8")).toBe("weights\n");
  expect(run.events("log").map(({ message }) => message)).toEqual([expect.stringContaining("it is a folder")]);
});

test("the home is --home or --out, then $ADB_HOME, the project's setting, and the data folder", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  const unset = { env: { ADB_HOME: undefined } };
  await box.ok(["run", "e"], unset);
  await box.ok(["run", "e"], { env: { ADB_HOME: undefined, XDG_DATA_HOME: join(box.root, "xdg") } });
  box.write({ "trialbook.yaml": "home: scratch" });
  await box.ok(["run", "e"], unset);
  await box.ok(["run", "e"]);
  await box.ok(["--home", "../before", "run", "e"]);
  await box.ok(["run", "e", "--out", "../out"]);
  const homes = [...new Bun.Glob("**/run.json").scanSync({ cwd: box.root, dot: true })].map(
    (path) => path.split("/runs/")[0],
  );
  expect(homes.sort()).toEqual(["before", "out", "project/scratch", "store", "user/.local/share/adb", "xdg/adb"]);
});

testWith("git")("the revision is recorded, with the dirty flag and without the remote's token", async () => {
  const box = new Sandbox();
  box.experiment("e", ":");
  expect((await box.run("e")).record()).toMatchObject({ dirty: true, fetch_ref: "dirty:unversioned" });
  const script =
    "git init -q && git add . && git -c user.name=t -c user.email=t@localhost commit -qm one && git rev-parse HEAD";
  const remote = "git remote add origin https://user:tok3n@example.test/lab.git?key=tok3n";
  const commit = (await box.spawn(["sh", "-c", `${script} && ${remote}`]).done).stdout.trim();
  const ref = `git+https://example.test/lab.git?rev=${commit}`;
  expect((await box.run("e")).record()).toMatchObject({ dirty: false, fetch_ref: ref });
  box.write({ "new.txt": "" });
  expect((await box.run("e")).record()).toMatchObject({ dirty: true, fetch_ref: `dirty:${ref}` });
  expect((await box.spawn(["grep", "-r", "tok3n", box.home]).done).code).toBe(1);
});

test("artifacts are linked or copied in, and nothing outside the run is taken", async () => {
  const box = new Sandbox();
  box.write({ "outside.txt": "private" });
  const declare = (path: string) => printing({ type: "artifact", name: path, path });
  const script = [
    "mkdir plots; echo linked > plots/a.txt",
    declare("plots/a.txt"),
    'echo direct > "$ADB_RUN_DIR/artifacts/b.txt"',
    declare("artifacts/b.txt"),
    'echo first > "n é.txt"; "$TRIALBOOK" emit artifact "n é.txt"; echo second > "n é.txt"',
    'ln -s "$TRIALBOOK_PROJECT_DIR/outside.txt" link.txt',
    ...["link.txt", "../run.json", join(box.project, "outside.txt")].map(declare),
  ];
  box.experiment("e", script.join("\n"));
  const run = await box.run("e");
  const stored = [...new Bun.Glob("**").scanSync(join(run.dir, "artifacts"))].sort();
  expect(stored.map((path) => [path, readFileSync(join(run.dir, "artifacts", path), "utf8")])).toEqual([
    ["b.txt", "direct\n"],
    ["n é.txt", "first\n"],
    ["plots/a.txt", "linked\n"],
  ]);
  expect(statSync(join(run.dir, "artifacts/plots/a.txt")).ino).toBe(
    statSync(join(run.dir, "workspace/plots/a.txt")).ino,
  );
  expect(
    run
      .events("artifact")
      .slice(0, 3)
      .map(({ path, bytes }) => [path, bytes]),
  ).toEqual([
    ["artifacts/plots/a.txt", 7],
    ["artifacts/b.txt", 7],
    ["artifacts/n é.txt", 6],
  ]);
  expect(run.events("log")).toHaveLength(3);
});

test("a plain run uses its own folder, environment, stdin, streams and exit code", async () => {
  const box = new Sandbox();
  const script = `pwd; cat; echo "$MINE \${TRIALBOOK_TOKEN-no token}"; printf 'a\\rb' >&2; echo $ADB_SEED > out.txt; exit 7`;
  const dir = box.experiment("e", `${printing({ type: "artifact", name: "o", path: "out.txt" })}\n${script}`, null);
  mkdirSync(join(dir, "unscanned"));
  symlinkSync("/nowhere", join(dir, "unscanned/dangling"));
  const run = await box.run("e", [], { stdin: "piped\n", env: { MINE: "inherited" } });
  expect(run.code).toBe(7);
  expect(run.stdout).toEndWith(`"out.txt"}\n${dir}\npiped\ninherited no token\n`);
  expect(run.stderr).toContain("a\rb");
  expect(run.record()).toMatchObject({ frozen: false, params: {}, phase: "failed", reason: "exit code 7" });
  await box.run("e");
  expect(readFileSync(join(run.dir, "artifacts/out.txt"), "utf8")).toBe("1\n");
});

test("a mistaken home is named, and is not just an empty list", async () => {
  const box = new Sandbox();
  expect((await box.ok(["runs", "--home", "typo"])).stderr).toContain(join(box.project, "typo"));
  const refusal = { code: 2, stderr: expect.stringContaining("trialbook.yaml is a file") };
  expect(await box.cli(["runs", "--home", "trialbook.yaml"])).toMatchObject(refusal);
});
