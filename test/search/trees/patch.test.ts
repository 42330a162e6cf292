import { expect, test } from "bun:test";
import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { deliverReply } from "../../../src/search/agents/reply";
import { patched, patchOf, readPatch } from "../../../src/source/tree/patch";
import { Sandbox } from "../../support/sandbox";

const line = fc.constantFrom(
  "a\n",
  "b\n",
  "a\r\n",
  "\n",
  "-- x\n",
  "++ y\n",
  "\\ z\n",
  "@@ -1 +1 @@\n",
  "é\u2028\n",
  "\ufeff",
  "end",
  "\r",
);
const file = fc.option(
  fc.record(
    { text: fc.array(line, { maxLength: 14 }).map((all) => all.join("")), executable: fc.boolean() },
    { noNullPrototype: true },
  ),
  { nil: undefined },
);

test("git and we both get from the old files to the new by our patch, whatever their names and line ends", async () => {
  const { root, env } = new Sandbox();
  const names = ["x.py", "a b/c d.txt", 'é"\\.md', "b/a"];
  const long = (word: string) => ({
    text: Array.from({ length: 1500 }, (_, at) => `${word}${at}`).join("\n"),
    executable: false,
  });
  const pairs = [...(await fc.sample(fc.tuple(file, file), { seed: 1, numRuns: 400 })), [long("a"), long("b")]];
  const edits = pairs.map(([before, after], at) => ({ path: `${at}/${names[at % 4]}`, before, after }));
  for (const { path, before } of edits.filter((edit) => edit.before)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), before.text);
    chmodSync(join(root, path), before.executable ? 0o755 : 0o644);
  }
  const patch = patchOf(edits);
  const git = Bun.spawnSync(["git", "apply", "--whitespace=nowarn"], { cwd: root, env, stdin: Buffer.from(patch) });
  expect(git.stderr.toString()).toBe("");
  const read = new Map(readPatch(patch).map((one) => [one.path, one]));
  for (const { path, before, after } of edits) {
    const place = join(root, path);
    const byGit = existsSync(place)
      ? { text: readFileSync(place, "utf8"), executable: !!(statSync(place).mode & 0o100) }
      : undefined;
    expect([path, byGit, read.has(path) ? patched(before, read.get(path)) : before]).toEqual([path, after, after]);
  }
});

const replace = (from: string, to: string) => `<<<<<<< SEARCH\n${from}\n=======\n${to}\n>>>>>>> REPLACE\n`;

test.each([
  ["a path on the line above", "Faster.\n\n`src/a.py`:\n```python\nx = 2\n```", { "src/a.py": "x = 2\n" }],
  [
    "a heading, and a path in the fence",
    "### src/a.py\n```\nx = 2\n```\n```python src/new.py\ny\n```",
    { "src/a.py": "x = 2\n", "src/new.py": "y\n" },
  ],
  [
    "a replacement of whole lines",
    `**src/a.py**\n\`\`\`\n${replace("x = 1", "x = $&")}\`\`\``,
    { "src/a.py": "max = 1\nx = $&\n" },
  ],
  ["a file with Windows line ends", `b.py\n\`\`\`\n${replace("one", "1")}\`\`\``, { "b.py": "1\r\ntwo\r\n" }],
  ["a replacement that does not fit", `b.py\n\`\`\`\n${replace("three", "3")}\`\`\``, "does not fit b.py"],
  ["a block that names no file", "Try this:\n```\nx = 2\n```", "names its file"],
])("a reply with %s", (_name, reply, expected) => {
  const files = { "src/a.py": "max = 1\nx = 1\n", "b.py": "one\r\ntwo\r\n" };
  const written = {};
  const tree = {
    editable: Object.keys(files),
    notes: "notes.md",
    read: (path) => files[path],
    write: (path, text) => Object.assign(written, { [path]: text }),
  };
  const flaw = deliverReply(reply, { tree });
  if (typeof expected === "string") expect([flaw, written]).toEqual([expect.stringContaining(expected), {}]);
  else expect(written).toEqual({ ...expected, "notes.md": expect.any(String) });
});
