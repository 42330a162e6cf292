import { expect, test } from "bun:test";
import { useBrowser } from "../support/browser";
import { Sandbox } from "../support/sandbox";

const { open, test: browserTest } = useBrowser();

async function oneRun() {
  const box = new Sandbox();
  await box.ok(["exec", "--", "true"]);
  const [{ id, dir }] = box.stored();
  return { box, id, stored: () => Bun.file(`${dir}/notes.json`).json() };
}

test("edits made at once are all kept", async () => {
  const { box, id, stored } = await oneRun();
  const tags = Array.from({ length: 16 }, (_, n) => `t${n + 10}`);
  await Promise.all([...tags.map((tag) => box.ok(["tag", id, tag])), box.ok(["note", id, "kept"])]);
  const notes = await stored();
  expect([notes.tags.sort(), notes.note]).toEqual([tags, "kept"]);
});

browserTest("a page that was opened before another edit saves only its own changes", async () => {
  const { box, id, stored } = await oneRun();
  await box.ok(["tag", id, "draft", "old"]);
  const page = await open((await box.serve()).link.replace("/?", `/runs/${id}?`));
  await page.locator(".notes [name=tags]").fill("old, mine");
  await box.ok(["note", id, "from the\nterminal"]);
  await box.ok(["tag", id, "theirs", "--remove", "old"]);
  await page.click("#save-notes");
  await page.locator(".notes .tags a", { hasText: "theirs" }).waitFor();
  expect(await stored()).toEqual({ tags: ["mine", "theirs"], note: "from the\nterminal" });

  await page.locator(".notes textarea").fill("from the page");
  await box.ok(["note", id, "rewritten"]);
  await Promise.all([page.waitForResponse(/notes$/), page.click("#save-notes")]);
  expect((await stored()).note).toBe("rewritten\n\nfrom the page");
});
