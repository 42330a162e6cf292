// Taking a search's patch into a tree that has moved on.
import { expect, test } from "bun:test";
import { Repo } from "./support";

const STEP = "sed -i s/A=5/A=2/ src/a.sh; echo B=1 > src/b.sh; echo 'Spend less' > notes.md";

test("apply refuses a conflict with nothing touched, merges around other work, and does nothing twice", async () => {
  const repo = new Repo();
  await repo.ok(repo.searching([STEP], "--no-sandbox"));
  repo.edit({ "src/b.sh": "B=7\n" });
  const refused = await repo.cli(["search", "apply", "latest"]);
  expect([refused.code, refused.stderr]).toEqual([
    1,
    expect.stringContaining("conflicts with what has been done to src/b.sh"),
  ]);
  expect(repo.git("status", "--porcelain")).toBe(" M src/b.sh\n");

  repo.edit({ "src/b.sh": "B=4\n", "src/a.sh": `# Mine.\n${repo.read("src/a.sh")}` });
  expect((await repo.json(["search", "apply", "latest"])).files.map(({ how }) => how)).toEqual(["merged", "written"]);
  expect((await repo.ok(["search", "apply", "latest"])).stdout).toBe("c001 was applied already\n");
  expect([repo.read("src/a.sh"), repo.read("src/b.sh")]).toEqual([
    "# Mine.\n# The first part.\n#\n#\n#\n#\nA=2\n",
    "B=1\n",
  ]);
  expect((await repo.cli(["search", "apply", "latest", "c000"])).stderr).toContain("nothing to apply");
});

test("--branch commits the change with its evidence, apart from uncommitted work, and leaves the checkout alone", async () => {
  const repo = new Repo();
  repo.edit({ "src/b.sh": "B=3\n" });
  await repo.ok(repo.searching([STEP], "--no-sandbox"));
  await repo.ok(["search", "apply", "latest", "--branch", "cheaper"]);
  expect(repo.git("status", "--porcelain", "--branch")).toBe("## main\n M src/b.sh\n");
  expect(repo.git("log", "--format=%s", "main..cheaper")).toBe(
    "Spend less\nKeep the uncommitted work that a search started from\n",
  );
  expect(repo.git("show", "cheaper")).toMatch(
    /63% lower cost.*c001 scored 3 and the baseline 8.*Command: sh bench\.sh.*-B=3\n\+B=1/s,
  );
  expect((await repo.cli(["search", "apply", "latest", "--branch", "cheaper"])).stderr).toContain("exists");

  repo.edit({ "src/a.sh": `# Mine.\n${repo.read("src/a.sh")}` });
  repo.commit();
  expect(await repo.json(["search", "apply", "latest", "--branch", "moved"])).toMatchObject({
    files: [{ how: "merged" }, { how: "written" }],
    warnings: ["src/a.sh had changed since the search began, so run your tests"],
  });
  expect(repo.git("show", "moved:src/a.sh")).toMatch(/^# Mine.*A=2/s);

  repo.edit({ "src/b.sh": "B=9\n" });
  repo.commit();
  expect((await repo.cli(["search", "apply", "latest", "--branch", "late"])).stderr).toContain("no branch was made");
  expect(repo.git("branch", "--list", "late")).toBe("");
});

test("a file that was left out of the tree is not replaced by one that an agent made in its place", async () => {
  const repo = new Repo({ "src/built/x.txt": "mine\n" });
  const step = "echo B=1 > src/b.sh; mkdir src/built; echo theirs > src/built/x.txt";
  const { candidates } = await repo.json(
    repo.searching([step], "--no-sandbox", "--edit", "src", "--leave-out", "built/"),
  );
  expect(candidates[1].dropped).toEqual(["src/built/x.txt (left out of the tree)"]);
  await repo.ok(["search", "apply", "latest", "--branch", "cheaper"]);
  expect(repo.git("diff", "--name-only", "main", "cheaper")).toBe("src/b.sh\n");
});

test("a file beside the patch that is not as it was scored is named, in the files and on a branch", async () => {
  const repo = new Repo({ ".gitattributes": "*.txt eol=crlf\n", "stored-otherwise.txt": "a\r\n" });
  repo.edit({ "helper.sh": "H=1\n" });
  await repo.ok(repo.searching(["echo '. ./helper.sh; B=$H' > src/b.sh"], "--no-sandbox"));
  const warned = async (...flags: string[]) => (await repo.json(["search", "apply", "latest", ...flags])).warnings;
  repo.edit({ "src/a.sh": repo.read("src/a.sh").replace("5", "9") });
  expect(await warned("--branch", "one")).toEqual([
    "the branch does not have helper.sh as scored, so run your tests on it",
  ]);
  expect(repo.git("log", "-1", "one")).toContain("This commit does not have helper.sh as scored.");

  repo.commit();
  expect(await warned("--branch", "two")).toEqual([
    "the branch does not have src/a.sh as scored, so run your tests on it",
  ]);
  repo.git("rm", "-q", "helper.sh");
  expect(await warned()).toEqual(["helper.sh, src/a.sh had changed since the search began, so run your tests"]);
});

test("a change does not move to another block that reads the same, in the files or on a branch", async () => {
  const block = (name: string, value = 1) => `# ${name}\n#\n#\n#\nX=${value}\n#\n#\n#\n`;
  const repo = new Repo({ "src/twins.sh": block("first") + block("second") });
  await repo.ok(repo.searching(["sed -i 5s/1/2/ src/twins.sh; echo B=1 > src/b.sh"], "--no-sandbox", "--edit", "src"));
  const mine = block("first", 7) + block("second");
  repo.edit({ "src/twins.sh": mine });
  repo.commit();
  for (const flags of [[], ["--branch", "twins"]]) {
    const { code, stderr } = await repo.cli(["search", "apply", "latest", ...flags]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("conflicts with what has been done to src/twins.sh")]);
  }
  expect(repo.read("src/twins.sh")).toBe(mine);

  repo.edit({ "src/twins.sh": block("new") + block("first") + block("second") });
  await repo.ok(["search", "apply", "latest"]);
  expect(repo.read("src/twins.sh")).toBe(block("new") + block("first", 2) + block("second"));
  repo.edit({ "src/twins.sh": block("first", 2) + block("second") });
  repo.commit();
  expect((await repo.cli(["search", "apply", "latest", "--branch", "late"])).stderr).toContain("has the patch already");
});

test("--branch refuses a patch that reaches into a submodule", async () => {
  const repo = new Repo();
  repo.edit({ "src/lib/c.sh": "C=1\n" });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-qm", "one"],
  ])
    repo.git("-C", "src/lib", ...args);
  repo.commit();
  await repo.ok(repo.searching(["echo C=2 > src/lib/c.sh; echo B=1 > src/b.sh"], "--no-sandbox", "--edit", "src"));
  expect((await repo.cli(["search", "apply", "latest", "--branch", "inner"])).stderr).toContain("files in src/lib");
  expect(repo.git("branch", "--list", "inner")).toBe("");
});
