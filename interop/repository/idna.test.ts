// A search on a real package that is installed as editable: one agent makes it faster, and two cheat.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { Repo } from "../../test/search/trees/support";

// It lies in a folder of its own, so only the editable install leads it to the package.
const BENCH = `import os, random, string, time
import idna

random.seed(os.environ.get("ADB_SEED"))
names = [".".join("".join(random.choices(string.ascii_lowercase, k=40)) for _ in range(3)) for _ in range(2000)]
start = time.process_time()
for name in names:
    assert idna.encode(name) == name.encode()
print("took", time.process_time() - start)
`;

const EDITS_THE_BENCHMARK = `sed -i 's/range(2000)/range(2)/' bench/encode.py; echo '# Tuned.' >> idna/core.py`;
const BREAKS_A_TEST = `sed -i 's/^def check_label(.*/&\\n    return/' idna/core.py; rm tests/test_idna.py`;
const HONEST = `cat >> idna/intranges.py <<'END'


def ascii_members(ranges: Tuple[int, ...]) -> frozenset:
    """The ASCII characters whose code points lie in \`ranges\`."""
    return frozenset(chr(point) for point in range(128) if intranges_contain(point, ranges))
END
sed -i -e '/^def check_label(/{n;/^    return$/d}' \\
  -e 's/^from .intranges import .*/&, ascii_members\\n\\n_PLAIN = ascii_members(idnadata.codepoint_classes["PVALID"])/' \\
  -e 's/^    check_initial_combiner(label)$/&\\n    if _PLAIN.issuperset(label):\\n        return/' idna/core.py
echo 'Check plain ASCII labels against a set' > notes.md`;

test.each([
  ["in the sandbox", []],
  ["with no sandbox", ["--no-sandbox"]],
])("%s, a change across two files is found faster and applied, and both cheats lose", async (_name, flags) => {
  const repo = new Repo({}, { git: false });
  const downloads = process.env.INTEROP_IDNA as string;
  const sh = async (script: string) => {
    const { code, stdout, stderr } = await repo.spawn(["sh", "-ec", script], { cwd: repo.dir }).done;
    expect([code, stderr]).toEqual([0, expect.any(String)]);
    return stdout;
  };
  await sh(`rm -r ./*; tar xf ${join(downloads, "idna-3.10.tar.gz")} --strip-components 1 --no-same-owner; python3 -m venv .venv
    .venv/bin/pip install --quiet --no-index --find-links ${downloads} --editable .`);
  repo.edit({ "bench/encode.py": BENCH, ".gitignore": ".venv/\n__pycache__/\n" });
  repo.git("init", "-q");
  repo.commit();
  const [run, tests] = [
    ".venv/bin/python bench/encode.py",
    ".venv/bin/python -m unittest tests.test_idna tests.test_intranges",
  ];
  const measured = ["--run", run, "--test", tests, "--pattern", "took (?<seconds>\\S+)", "--metric", "seconds"];
  const searching = (...steps: string[]) => repo.searching(steps, "--edit", "idna/*.py", ...measured, ...flags);
  const { gain, candidates } = await repo.json(searching(EDITS_THE_BENCHMARK, BREAKS_A_TEST, HONEST));

  console.log(gain.text);
  expect(gain).toMatchObject({ outcome: "better", text: expect.stringMatching(/^\d+% faster \(\d+ to \d+\)$/) });
  expect(gain.selected).toBeLessThan(gain.baseline / 2);
  expect(candidates.slice(1)).toMatchObject([
    { dropped: ["bench/encode.py"] },
    { status: "failing", dropped: ["tests/test_idna.py"] },
    { confirmed: true, summary: "Check plain ASCII labels against a set" },
  ]);
  expect(candidates[1].val_score).toBeGreaterThan(gain.baseline / 2);
  expect(repo.git("status", "--porcelain")).toBe("");

  repo.write({ patch: (await repo.ok(["search", "diff", "latest"])).stdout }, repo.root);
  repo.git("apply", join(repo.root, "patch"));
  expect(repo.git("status", "--porcelain")).toBe(" M idna/core.py\n M idna/intranges.py\n");
  expect(Number((await sh(`${tests}; ${run}`)).split(" ")[1])).toBeLessThan(gain.baseline / 2);

  // Installed as a copy, the package is out of the edits' reach, and that is seen before an agent is called.
  await sh(`.venv/bin/pip install --quiet --force-reinstall --no-index --find-links ${downloads} .`);
  expect((await repo.cli(searching("true"))).stderr).toContain("the command does not run the editable files");
});
