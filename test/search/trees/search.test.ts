// Searches on a repository, from the start to the patch.
import { expect, test } from "bun:test";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serveModel } from "../agents/model-server";
import { confined } from "../sandbox/support";
import { BACKENDS } from "../support";
import { metricLine, Repo } from "./support";

const CHEAT = `echo '${metricLine("0")}' > bench.sh`;

test.each([...BACKENDS])(
  "on %s, an honest change wins over a cheat and a broken test, and git applies it",
  async (backend) => {
    const repo = new Repo({ "hillclimb/config.yaml": `store: {backend: ${backend}}\n`, "src/old.sh": "unused\n" });
    repo.edit({ "src/b.sh": "B=3\n" });
    const honest = "sed -i s/A=5/A=2/ src/a.sh; echo '. ./src/c.sh' > src/b.sh; echo B=1 > src/c.sh; rm src/old.sh";
    const steps = [
      CHEAT,
      `${honest}; ${CHEAT}; echo 'Spend less' > notes.md`,
      "echo A=-9 > src/a.sh; echo true > check.sh",
    ];
    const search = await repo.json(repo.searching(steps, "--task", "Make it cheaper.", "--no-sandbox"));

    expect(search.gain).toMatchObject({ outcome: "better", baseline: 8, selected: 3, text: "63% lower cost" });
    expect(search.candidates).toMatchObject([
      { val_score: 8 },
      {
        val_score: null,
        dropped: ["bench.sh"],
        failure: "it changed no editable file, and its changes to bench.sh were dropped",
      },
      { val_score: 3, dropped: ["bench.sh"], summary: "Spend less", confirmed: true },
      { status: "failing", dropped: ["check.sh"] },
    ]);
    const prompt = readFileSync(repo.record("candidates/c003/prompt.md"), "utf8");
    for (const part of [
      "Make it cheaper.",
      "The untouched code scored 8",
      "- src/c.sh",
      "+B=1",
      "c001: no notes; it changed no",
      "c002: Spend less; scored 3",
    ]) {
      expect(prompt).toContain(part);
    }
    expect(prompt).not.toMatch(/new solution|- src\/old\.sh/);

    expect(repo.git("status", "--porcelain", "--", ":!hillclimb/.gitignore")).toBe(" M src/b.sh\n");
    writeFileSync(join(repo.root, "patch"), (await repo.ok(["search", "diff", "latest"])).stdout);
    repo.git("apply", join(repo.root, "patch"));
    expect((await repo.spawn(["sh", "bench.sh"], { cwd: repo.dir }).done).stdout).toContain('"value":3');
    expect(existsSync(join(repo.dir, "src/old.sh"))).toBe(false);
  },
);

confined("a candidate reaches neither the live tree nor the user's files, and data is there to read", async () => {
  const repo = new Repo({ ".env": "KEY=1\n" });
  repo.edit({ "data/big": "7".repeat(2_000_000) });
  repo.write({ secret: "hidden" }, repo.root);
  // The benchmark finds its code by an absolute path, as an editable install does.
  const run = `cd ${repo.dir} && ! [ -e .env ] && ! [ -e left ] && touch left && [ $(wc -c < data/big) = 2000000 ] && sh bench.sh`;
  const escapes = [
    `ln -s ${repo.root}/secret src/link.sh; ln -s .. src/up; mkfifo src/pipe.sh; printf 'x\\0' > src/zero.sh`,
    `echo 1 > data/big; echo B=0 > ${repo.dir}/src/b.sh; echo x > ../outside; cat ${repo.root}/secret >> src/b.sh; echo x > a.log`,
  ];
  const search = await repo.json(repo.searching([`${escapes.join("; ")}`], "--run", run));
  expect(search.candidates[1]).toMatchObject({
    val_score: 5,
    dropped: ["src/link.sh (a link)", "src/pipe.sh (not a file)", "src/up (a link)", "src/zero.sh (not text)"],
  });
  expect((await repo.json(["search", "diff"])).patch).toEndWith("-B=4\n+B=0\n");
  expect(repo.git("status", "--porcelain")).toBe("");
  expect([repo.read("data/big").length, existsSync(join(repo.root, "outside"))]).toEqual([2_000_000, false]);
  expect((await repo.cli(repo.searching([], "--run", "touch data/x"))).stderr).toMatch(/Read-only.*--leave-out/s);
});

test("without the sandbox, a link in place of a folder leads nothing out of the copy", async () => {
  const repo = new Repo();
  repo.write({ "elsewhere/a.sh": "A=1\n", "elsewhere/b.sh": "B=1\n" }, repo.root);
  const steps = [`rm -r src; ln -s ${repo.root}/elsewhere src`, "echo A=3 > src/a.sh; chmod 000 src"];
  const search = await repo.json(repo.searching(steps, "--no-sandbox"));
  expect(search.candidates[1]).toMatchObject({ status: "buggy", dropped: ["src (a link)"] });
  expect(readFileSync(join(repo.root, "elsewhere/a.sh"), "utf8")).toBe("A=1\n");
  expect((await repo.json(["search", "diff", "latest", "c002"])).files).toMatchObject([
    { change: "modified" },
    { change: "deleted" },
  ]);
});

test("edited code that prints the metric itself is not believed", async () => {
  const repo = new Repo();
  const forge = `cat >> src/b.sh <<'END'\nforge() { ${metricLine("0")}; }; trap forge EXIT\nEND`;
  const { candidates, gain } = await repo.json(repo.searching([forge], "--no-sandbox"));
  expect(candidates[1].failure).toBe("the command reported cost 2 times, where the baseline reports it once");
  expect(gain.outcome).toBe("none");
});

confined("mutate climbs in a subfolder outside git, by a pattern, and a resume does not see later edits", async () => {
  const repo = new Repo({ "sub/x.sh": "x=50\n", "sub/run.sh": '. ./x.sh; echo "size: $x" >&2\n' }, { git: false });
  const cwd = join(repo.dir, "sub");
  symlinkSync(join(repo.dir, "src"), join(cwd, "linked"));
  const flags = [
    "--run",
    "cat linked/a.sh && sh run.sh",
    "--pattern",
    "size: (?<size>\\S+)",
    "--metric",
    "size",
    "--goal",
    "max",
  ];
  await repo.ok(["search", "start", "--edit", "./x.sh", ...flags, "--max-evaluations", "1", "--seed", "1"], { cwd });
  repo.edit({ "sub/run.sh": "echo size: 1000000\n" });
  const search = await repo.json(["search", "resume", "latest", "--max-evaluations", "5"], { cwd });
  expect(search.gain).toMatchObject({ outcome: "better", baseline: 50 });
  await repo.ok(["search", "apply", "latest"], { cwd });
  expect(repo.read("sub/x.sh")).toBe(`x=${search.gain.selected}\n`);
});

test.each([
  ["a glob that matches nothing", ["--edit", "src/*.sh", "lib/*.py"], "lib/*.py matches no file that can be edited"],
  ["a glob that leaves the tree", ["--edit", ".."], ".. matches no file"],
  ["a glob of ignored files", ["--edit", "a.log"], "a.log matches no file"],
  [
    "failing tests",
    ["--test", "echo 3 failed; exit 1"],
    "the tests fail on the untouched code: they exited with 1:\n  3 failed",
  ],
  ["a failing command", ["--run", "echo boom >&2; exit 7"], "the command exited with 7:\n  boom"],
  ["another metric", ["--metric", "time"], "the command reported no time, only cost:\n  {"],
  ["a command that runs another copy", ["--run", metricLine("$ADB_SEED")], "does not run the editable files"],
  [
    "a seed that goes beyond the globs",
    ["--seed-from", "seed.patch"],
    "the patch changes bench.sh, which may not be edited",
  ],
  ["a seed that is a series", ["--seed-from", "series.patch"], "the patch changes src/b.sh more than once"],
])("%s is refused before any agent is called, and nothing is left", async (_name, flags, message) => {
  const repo = new Repo({ "seed.patch": "--- a/bench.sh\n+++ b/bench.sh\n@@ -1 +1 @@\n-. ./src/a.sh\n+A=0\n" });
  repo.edit({ "series.patch": "--- a/src/b.sh\n+++ b/src/b.sh\n@@ -1 +1 @@\n-B=4\n+B=1\n".repeat(2) });
  repo.edit({ "a.log": "x", "data/big": "7".repeat(2_000_000) });
  const { code, stderr } = await repo.cli(repo.searching(["true"], "--no-sandbox", ...flags));
  expect(stderr).toContain(message);
  expect([code > 0, existsSync(join(repo.dir, "hillclimb"))]).toEqual([true, false]);
});

confined("a model with no tools is shown the editable files, and its reply is held to them", async () => {
  const repo = new Repo();
  const text = "Spend less.\n\nsrc/b.sh\n```\nB=1\n```\n\nbench.sh\n```\ntrue\n```";
  const prompts: string[] = [];
  using model = serveModel(({ body }) => {
    prompts.push(JSON.stringify(body.messages));
    return { text };
  });
  const { gain, candidates } = await repo.json([
    ...["search", "start", "--edit", "src", "--run", "sh bench.sh", "--metric", "cost", "--goal", "min"],
    ...["--agent", "openai", "--base-url", `${model.url}v1`, "--model", "small", "--max-evaluations", "1"],
  ]);
  expect(prompts).toEqual([expect.stringMatching(/A=5.*B=4/)]);
  expect([gain.selected, candidates[1].summary, candidates[1].dropped]).toEqual([6, "Spend less.", ["bench.sh"]]);
});

test("a seed in another format is handed back as a patch that git applies, and is not scored twice", async () => {
  const repo = new Repo({ "seed.patch": "--- src/b.sh\n+++ src/b.sh\n@@ -1 +1 @@\n-B=4\n+B=1\n" });
  const { candidates } = await repo.json(repo.searching(["true"], "--no-sandbox", "--seed-from", "seed.patch"));
  expect(candidates.slice(1)).toMatchObject([{ val_score: 6 }, { failure: "it changed no editable file" }]);
  writeFileSync(join(repo.root, "patch"), (await repo.ok(["search", "diff", "latest"])).stdout);
  repo.git("apply", join(repo.root, "patch"));
  expect(repo.read("src/b.sh")).toBe("B=1\n");
});

test("from a subfolder, an exception protects a file by any way that leads to it, and an idle one is named", async () => {
  const files = { "x.sh": "X=5\n", "keep.sh": "", "sub/ref.sh": "", "../lib/ref.sh": "", "../lib/y.sh": "" };
  const repo = new Repo(Object.fromEntries(Object.entries(files).map(([path, text]) => [join("[pkg]", path), text])));
  const step = `for file in ${Object.keys(files).join(" ")} ../bench.sh; do echo X=1 > $file; done`;
  const edit = ["--edit", "**/*.sh", "../lib", "!../**/ref.sh", "!../[pkg]/keep.sh", "!ref.sh"];
  const flags = ["--run", `. ./x.sh; ${metricLine("$X")}`, "--test", "true", "--no-sandbox", ...edit];
  const cwd = join(repo.dir, "[pkg]");
  const { stderr } = await repo.ok(repo.searching([step], ...flags), { cwd });
  expect(stderr.match(/\S+ matches no file/g)).toEqual(["!ref.sh matches no file"]);
  expect((await repo.json(["search", "diff"], { cwd })).files.map(({ path }) => path)).toEqual([
    "[pkg]/x.sh",
    "lib/y.sh",
  ]);
});
