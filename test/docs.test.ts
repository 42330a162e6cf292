import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { split } from "shlex";
import { createProgram } from "../src/cli/program";
import { blocksOf, followPage, readPage, root } from "./support/guides";
import { testWith } from "./support/needs";
import { Sandbox } from "./support/sandbox";

const pages = ["README.md", ...new Bun.Glob("docs/**/*.md").scanSync(root)];

testWith("python3")("the tutorial runs as it is written", async () => {
  const box = new Sandbox();
  const cwd = join(box.root, "first");
  mkdirSync(cwd);
  const { stdout } = await followPage(box, "docs/tutorial.md", { cwd });
  expect(stdout).toContain("Winner: lr=0.3");
  expect(readFileSync(join(cwd, "dist/index.html"), "utf8")).toContain("Winner: ");
  expect(box.stored().at(-1)?.record()).toMatchObject({
    experiment: expect.stringContaining("antenna"),
    phase: "completed",
  });
});

/** Why the real parser refuses these words, if it does. No command is carried out. */
async function refusal(words: string[]) {
  const program = await createProgram(words);
  const disarm = (command) => {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length === 0) command.action(() => {});
    command.commands.forEach(disarm);
  };
  disarm(program);
  return program.parseAsync(words, { from: "user" }).then(
    () => undefined,
    (error) => (error.exitCode === 0 ? undefined : error.message),
  );
}

test("every command in the manual is one that the program takes", async () => {
  const lines = pages.flatMap(
    (page) =>
      blocksOf(page, "sh|console")
        .join("")
        .replaceAll("\\\n", " ")
        .match(/(?<=^(\$ )?)trialbook .*/gm) ?? [],
  );
  expect(lines.length).toBeGreaterThan(25);
  for (const line of lines) {
    const words = split(line.replace(/ +# .*/, "")).slice(1);
    const end = words.findIndex((word) => /^([>|&]|&&)$/.test(word));
    expect([line, await refusal(end === -1 ? words : words.slice(0, end))]).toEqual([line, undefined]);
  }
  expect(await refusal(["run", "x", "--no-such-flag"])).toContain("unknown option");
});

test("links between pages lead somewhere, and the README lists every page", () => {
  const linksOf = (page: string) =>
    [...readPage(page).matchAll(/\]\(([\w./-]+)(?:#[^)]*)?\)/g)].map((link) => join(dirname(page), link[1]));
  expect(pages.flatMap(linksOf).filter((path) => !existsSync(join(root, path)))).toEqual([]);
  expect(pages.slice(1).filter((page) => !linksOf("README.md").includes(page))).toEqual([]);
});
