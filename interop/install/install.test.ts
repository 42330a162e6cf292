// Each way of getting Trialbook, tried outside the checkout. The packages come from the registry.
import { expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { blocksOf, readPage } from "../../test/support/guides";
import { executable, Sandbox } from "../../test/support/sandbox";
import { until } from "../../test/support/until";

const root = join(import.meta.dir, "../..");

async function succeed(box: Sandbox, command: string[], cwd: string) {
  const env = { ...process.env, BUN_INSTALL: join(box.root, "bun") };
  const { code, stdout, stderr } = await box.spawn(command, { cwd, env }).done;
  if (code !== 0) throw new Error(`${command.join(" ")} failed:\n${stdout}${stderr}`);
}

const ways: Record<string, (box: Sandbox) => Promise<string>> = {
  async "the executable"(box) {
    copyFileSync(executable, join(box.root, "trialbook"));
    return join(box.root, "trialbook");
  },
  async "a packed tarball"(box) {
    await succeed(box, [process.execPath, "pm", "pack", "--filename", join(box.root, "trialbook.tgz")], root);
    await succeed(box, [process.execPath, "add", "--global", join(box.root, "trialbook.tgz")], box.root);
    return join(box.root, "bun/bin/trialbook");
  },
  async "a git URL"(box) {
    await succeed(box, ["git", "clone", "--quiet", root, "copy"], box.root);
    await succeed(box, [process.execPath, "add", "--global", `git+file://${box.root}/copy`], box.root);
    return join(box.root, "bun/bin/trialbook");
  },
};

test.each(Object.keys(ways))("%s runs and serves the demo", async (way) => {
  const box = new Sandbox();
  const program = await ways[way](box);
  const env = way === "the executable" ? {} : { PATH: box.pathWithBun() };
  const demo = box.spawn([program, "demo", "--port", "0", "--no-open"], { cwd: box.env.HOME, env });
  await until(() => demo.output.stderr.includes("Still serving") || demo.child.exitCode !== null, 240_000);
  expect(demo.output.stdout).toContain("Winner: ");
  const { origin } = new URL(demo.output.stdout.split("\n")[0]);
  for (const path of ["/", "/experiments", "/compare", "/searches", "/assets/base.css", "/assets/vendor/htmx.js"]) {
    expect([path, (await fetch(origin + path)).status]).toEqual([path, 200]);
  }
});

test("the README's examples work when pasted, in a fresh clone", async () => {
  const box = new Sandbox();
  await succeed(box, ["git", "clone", "--quiet", root, "copy"], box.root);
  const cwd = join(box.root, "copy");
  await succeed(box, [process.execPath, "install", "--frozen-lockfile"], cwd);
  const entering = /`(bun run build .*?)`/.exec(readPage("README.md"))?.[1];
  const script = ["bun run demo --no-serve > /dev/null", entering, ...blocksOf("README.md", "sh").slice(1)].join("\n");
  const env = { PATH: box.pathWithBun(), ADB_HOME: undefined };
  const { code, stdout, stderr } = await box.spawn(["sh", "-ec", script], { cwd, env }).done;
  expect([code, code && stderr]).toEqual([0, 0]);
  expect(stdout).toMatch(/Winner: hidden=24.*Best: .*loss=0\.4/s);
  expect(stderr).toMatch(/completed in .* loss=0\.4\n$/);
});
