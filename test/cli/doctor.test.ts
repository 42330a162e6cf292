import { expect, test } from "bun:test";
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "../../src/app/doctor";
import { hasBubblewrap, python } from "../search/sandbox/support";
import { testIf } from "../support/needs";
import { Sandbox } from "../support/sandbox";

/** A user whose PATH holds only these programs, and so no agent that is installed on this machine. */
function machine(...programs: string[]) {
  const box = new Sandbox();
  const bin = join(box.root, "programs");
  mkdirSync(bin);
  for (const name of programs) symlinkSync(Bun.which(name, { PATH: box.env.PATH }) as string, join(bin, name));
  box.env.PATH = bin;
  const doctor = async (...flags: string[]) => {
    const { code, stdout } = await box.cli(["doctor", "--json", ...flags]);
    const { ok, checks } = JSON.parse(stdout) as { ok: boolean; checks: Check[] };
    return { code, ok, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
  };
  const install = (name: string, script: string) => {
    box.write({ [name]: `#!/bin/sh\n${script}\n` }, bin);
    chmodSync(join(bin, name), 0o755);
  };
  return { box, doctor, install };
}

const found = (status: string, message: string, hint?: string) => ({
  status,
  message: expect.stringContaining(message),
  hint: hint === undefined ? null : expect.stringContaining(hint),
});

test("on a bare machine each missing program is a warning with its remedy, and nothing is written", async () => {
  const { box, doctor } = machine();
  expect(await doctor()).toMatchObject({
    code: 0,
    ok: true,
    project: found("ok", box.project),
    home: found("ok", `${box.home} (made on first use`),
    git: found("warning", "no git", "Install"),
    python: found("warning", "no python3", "HILLCLIMB_PYTHON"),
    sandbox: found("warning", "not installed", "--no-sandbox"),
  });
  expect([existsSync(box.home), readdirSync(box.env.HOME as string)]).toEqual([false, []]);
  expect((await box.ok(["doctor"])).stdout).toMatch(/^warning +git +there is no git.*\n +Needed for .*\n +Install/m);
});

test("a home that cannot be written to and a broken setting are errors, and the other checks still run", async () => {
  const { box, doctor, install } = machine();
  box.write({ file: "", "hillclimb/config.yaml": "store: {backend: tape}" });
  install("bwrap", "echo 'bwrap: No permissions to create a new namespace' >&2; exit 1");
  expect(await doctor("--home", "file/home")).toMatchObject({
    code: 1,
    ok: false,
    project: { status: "error", message: expect.stringContaining("config.yaml:1") },
    home: found("error", "cannot write to", "--home"),
    cache: { status: "ok" },
    sandbox: found("warning", "No permissions", "user namespaces"),
  });
});

test("each agent is checked without a call to a model, and the one that the settings name must work", async () => {
  const { box, doctor, install } = machine();
  expect(await doctor()).toMatchObject({
    mutate: { status: "ok" },
    "claude-code": found("warning", "claude", "npm install"),
    codex: found("warning", "codex", "npm install"),
    openai: found("warning", "no key", "OPENAI_API_KEY"),
  });
  const asked: string[] = [];
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      asked.push(new URL(request.url).pathname);
      return Response.json({ data: [{ id: "small" }, { id: "large" }] });
    },
  });
  box.env.OPENAI_BASE_URL = `${server.url}v1`;
  box.write({ "hillclimb/config.yaml": "agent: claude-code" });
  install("claude", `echo '{"loggedIn": false}'`);
  expect(await doctor()).toMatchObject({
    code: 1,
    "claude-code": found("error", "not logged in", "claude auth login"),
    openai: found("warning", "needs a model", "small, large"),
  });
  expect(asked).toEqual(["/v1/models"]);
  install("claude", `echo '{"loggedIn": true, "authMethod": "api_key"}'`);
  expect(await doctor()).toMatchObject({ code: 0, "claude-code": found("ok", "api_key") });
});

const equipped = hasBubblewrap && python !== null && Bun.which("git") !== null;
testIf(equipped, "bubblewrap, Python and git")("programs that work are reported, and git wants a commit", async () => {
  const { box, doctor } = machine("git", "python3", "bwrap");
  expect(await doctor()).toMatchObject({
    git: found("warning", "no commit", "git init"),
    python: { message: expect.stringMatching(/^Python 3\.\d+|cannot make environments/) },
    sandbox: found("ok", "bubblewrap"),
  });
  await box.spawn(["git", "init"]).done;
  await box.spawn("git -c user.name=a -c user.email=a@b.test commit --allow-empty -m first".split(" ")).done;
  expect(await doctor()).toMatchObject({ git: found("ok", "git version") });
});
