import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { followPage } from "../../support/guides";
import { AgentLab, fixtureOf } from "../agents/support";
import { confined } from "../sandbox/support";

const SLOW = `def unique(items):
    found = []
    for item in items:
        if item not in found:
            found.append(item)
    return found
`;

confined("the guide's commands take a slow function to a branch that has the evidence", async () => {
  const lab = new AgentLab();
  lab.write({
    "words/__init__.py": SLOW,
    "test_words.py": `import unittest, words
class Unique(unittest.TestCase):
    def test_order(self):
        self.assertEqual(words.unique("banana"), list("ban"))\n`,
  });
  await lab.spawn([
    "sh",
    "-ec",
    "git init -q; git add -A; git -c user.name=T -c user.email=t@example.org commit -qm Work",
  ]).done;
  lab.standIn(
    "claude",
    `[ $(grep -c found words/__init__.py) = 0 ] || printf 'def unique(items):\\n    return list(dict.fromkeys(items))\\n' > words/__init__.py
echo 'Use a dict' > notes.md; cat <<'END'\n${readFileSync(fixtureOf("claude-code", "solved"), "utf8")}END`,
  );
  const { stdout } = await followPage(lab, "docs/guides/speed-up-my-code.md");
  expect(stdout).toMatch(/gain +[\d.]+% faster.*\+ +return list\(dict.*Use a dict.*Gain: [\d.]+% faster/s);
});
