// What is in the sandbox's tree and what is not, for the layouts that users have.
import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { prepareProblem } from "../../../src/search/problems/prepare";
import { confineAgent } from "../../../src/search/sandbox/agent";
import { Sandbox } from "../../support/sandbox";
import { evaluator, HEAD, problemIn } from "../problems/support";
import { confined, confinedWithPython, python, sandboxOf } from "./support";

const SEARCH = "hillclimb/runs/launch/searches/p";

/** Runs a shell script as an agent's program. */
async function asAgent(made: ReturnType<typeof problemIn>, script: string, sandboxed = true) {
  const { box } = made;
  const confine = sandboxed ? sandboxOf(box) : undefined;
  const prepared = await prepareProblem(made.load(), { env: box.env, bundlesDir: box.root, confine });
  const cwd = join(box.project, SEARCH, "candidates/c002");
  mkdirSync(cwd, { recursive: true });
  return box.spawn(await confineAgent(prepared, ["/bin/sh", "-c", script], cwd), { cwd }).done;
}

for (const layout of ["apart", "inside the problem's data"]) {
  confined(`an agent reads no key, token, record or answer that lies ${layout}`, async () => {
    const data = layout === "apart" ? "" : "data_dir: ../../../..\n";
    const made = problemIn(`${HEAD}score: score.sh\nprivate: private\nholdout_inputs: holdout\n${data}`, {
      "score.sh": "",
    });
    const { box } = made;
    for (const kind of ["CONFIG", "DATA", "CACHE"]) box.env[`XDG_${kind}_HOME`] = join(box.root, `xdg-${kind}`);
    box.env.XDG_RUNTIME_DIR = join(box.root, "session");
    box.write({ "hillclimb/config.yaml": "sandbox: {deny_read: ../diary}" });
    const inProject = [
      ...[".env", ".env.local", ".git/config", "hillclimb/store.sqlite", "hillclimb/store.sqlite-wal"],
      ...["p/private/key", "p/holdout/input", "p/.env", "other/private/key"].map(
        (name) => `hillclimb/problems/${name}`,
      ),
      ...["journal.jsonl", "candidates/c001/solution.sh", "holdout-eval/c001/log"].map((name) => `${SEARCH}/${name}`),
      "hillclimb/runs/earlier/searches/p/journal.jsonl",
    ];
    const secrets = [
      ...inProject.map((name) => `project/${name}`),
      ...[
        "user/.ssh/id_ed25519",
        "user/.netrc",
        "user/.config/gh/hosts.yml",
        "user/notes",
        "tmp/ticket",
        "diary/today",
      ],
      ...["xdg-CONFIG/trialbook/token", "xdg-DATA/keyrings/login", "xdg-CACHE/huggingface/token", "session/bus"],
      "store/runs/run.json",
    ];
    const files = ["project/hillclimb/problems/p/public", ...secrets];
    box.write(Object.fromEntries(files.map((name) => [name, `${name}\n`])), box.root);
    const read = async (sandboxed: boolean) =>
      (await asAgent(made, `cat ${files.map((name) => join(box.root, name)).join(" ")}`, sandboxed)).stdout;
    expect(await read(false)).toBe(`${files.join("\n")}\n`);
    expect(await read(true)).toBe(`${files[0]}\n`);
  });
}

confined("programs and scripts in the hidden home run, and the login beside them stays hidden", async () => {
  const made = problemIn(HEAD, {}, "");
  const { box } = made;
  const home = box.env.HOME as string;
  box.write(
    {
      ".cargo/bin/tool.sh": "#!/bin/sh\necho tool",
      ".cargo/credentials.toml": "login\n",
      ".local/share/tools/agent/bin/agent.sh": '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../lib/words"',
      ".local/share/tools/agent/lib/words": "agent\n",
      ".local/share/keyrings/login": "login\n",
      "my scripts/main.sh": '. "$(dirname "$0")/part"',
      "my scripts/part": "echo script",
      "my scripts/.env": "login\n",
    },
    home,
  );
  mkdirSync(join(home, ".local/bin"));
  symlinkSync("../share/tools/agent/bin/agent.sh", join(home, ".local/bin/agent"));
  box.env.PATH = `${home}/.cargo/bin:${home}/.local/bin:${home}:.:${box.env.PATH}`;
  const logins = 'cat ~/.cargo/credentials.toml ~/.local/share/keyrings/login ~/"my scripts/.env"';
  const script = `tool.sh; agent; sh "$HOME/my scripts/main.sh"; ${logins}`;
  expect((await asAgent(made, script, false)).stdout).toBe("tool\nagent\nscript\nlogin\nlogin\nlogin\n");
  expect((await asAgent(made, script)).stdout).toBe("tool\nagent\nscript\n");
});

confinedWithPython("a virtual environment in the hidden home works, with a package that it points to", async () => {
  const made = problemIn("metric: m\nhigher_is_better: true\nscore: score.sh\nrun: ['{python}', -c, 'import mine']", {
    "score.sh": 'cp answer "$HILLCLIMB_RESULT"',
  });
  const { box } = made;
  const home = box.env.HOME as string;
  await box.spawn([python as string, "-m", "venv", "--without-pip", join(home, ".venvs/lab")]).done;
  box.env.HILLCLIMB_PYTHON = join(home, ".venvs/lab/bin/python");
  const { stdout } = await box.spawn([box.env.HILLCLIMB_PYTHON, "-c", "import sys; print(sys.path[-1], end='')"]).done;
  box.write({ "editable.pth": `${home}/code\n` }, stdout);
  box.write({ "code/mine.py": "open('answer', 'w').write('8')" }, home);
  const { score } = await evaluator(made, { confine: sandboxOf(box) });
  expect(await score()).toMatchObject({ stderrTail: "", replicate: { val_score: 8 } });
});

confined("a project, a home and data that are reached through links work", async () => {
  const made = problemIn(HEAD, {}, 'touch ~/a && cat data/train > "$HILLCLIMB_RESULT"');
  const { box } = made;
  box.write({ "disk/set/other": "", "far/train": "6" }, box.root);
  symlinkSync(join(box.root, "far/train"), join(box.root, "disk/set/train"));
  symlinkSync(join(box.root, "disk/set"), join(made.dir, "data"));
  mkdirSync(join(box.root, "candidate"));
  for (const name of ["project", "user", "candidate"]) {
    renameSync(join(box.root, name), join(box.root, "disk", name));
    symlinkSync(`disk/${name}`, join(box.root, name));
  }
  const { score } = await evaluator(made, { confine: sandboxOf(box) });
  expect(await score()).toMatchObject({ stderrTail: "", replicate: { val_score: 6 } });
});

confined("the settings add paths to read and to write, and a mistake in them is named", async () => {
  const made = problemIn(HEAD, {}, "");
  const { box } = made;
  box.write({ "user/models/weights": "weights\n", "project/cache/old": "" }, box.root);
  const script = `cat ~/models/weights; touch ~/models/new ${box.project}/cache/new`;
  expect((await asAgent(made, script)).stdout).toBe("");
  box.write({ "hillclimb/config.yaml": "sandbox:\n  read: ~/models\n  write: [cache]\n  allow_hosts: []\n" });
  expect((await asAgent(made, script)).stdout).toBe("weights\n");
  expect([...new Bun.Glob("**/new").scanSync(box.root)]).toEqual(["project/cache/new"]);

  const mistakes = { "read: [nowhere]": /config.yaml:2.*there is no .*nowhere/, "deny_raed: [a]": /deny_raed/ };
  for (const [line, message] of Object.entries(mistakes)) {
    box.write({ "hillclimb/config.yaml": `sandbox:\n  ${line}\n` });
    expect(() => sandboxOf(box)).toThrow(message);
  }
  box.write({ "hillclimb/config.yaml": "sandbox: off" });
  expect((await asAgent(made, script)).stdout).toBe("");
});

test("without a bubblewrap that works, the error gives the cause and names --no-sandbox", () => {
  const box = new Sandbox();
  const bwrap = join(box.root, "bin/bwrap");
  box.env.PATH = dirname(bwrap);
  const refusal = (cause: string) =>
    expect.objectContaining({ message: expect.stringContaining(cause), hint: expect.stringContaining("--no-sandbox") });
  expect(() => sandboxOf(box)).toThrow(refusal("is not installed"));
  box.write({ "bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1" }, box.root);
  chmodSync(bwrap, 0o755);
  expect(() => sandboxOf(box)).toThrow(refusal("setting up uid map"));
});
