import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { AgentLab, fixtureOf, solving } from "../search/agents/support";
import { inspect, useBrowser } from "../support/browser";

const { open, test } = useBrowser();

test("a search from the form shows its agent's stream and spending live, and its wait for a rate limit", async () => {
  const lab = new AgentLab();
  const solved = readFileSync(fixtureOf("claude-code", "solved"), "utf8").trim().split("\n");
  const inAnHour = `"resetsAt":${Math.round(Date.now() / 1000) + 3600}`;
  const limited = readFileSync(fixtureOf("claude-code", "plan-limit"), "utf8").replace(/"resetsAt":\d+/g, inAnHour);
  lab.write({ begun: `${solved.slice(0, -1).join("\n")}\n`, result: `${solved.at(-1)}\n`, limited }, lab.root);
  lab.standIn(
    "claude",
    `case $PWD in *2) cat "$LAB/limited"; exit 1;; esac
    { ${solving(5).shell}; } > /dev/null; cat "$LAB/begun"; until [ -e "$LAB/a.go" ]; do sleep 0.02; done; cat "$LAB/result"`,
  );
  const server = await lab.serve();
  const page = await open(server.link);
  await page.goto(`${server.url}/searches/new?problem=p`);
  await page.getByLabel("Agent", { exact: true }).selectOption("claude-code");
  await page.getByLabel("Cost").fill("2");
  await page.getByLabel("Wait out rate limits").check();
  await page.getByLabel("No sandbox").check();
  await inspect(page, "agents-form");
  await page.getByRole("button", { name: "Start" }).click();

  await page.getByText("of $2, $2.00 reserved").waitFor();
  await page.getByText("2,802").waitFor();
  await page.getByRole("link", { name: "c001" }).first().click();
  await page.locator("#stream").getByText("Done.").waitFor();
  expect(await page.locator("#stream .type").allTextContents()).toEqual(["model", "Bash", "output", "assistant"]);
  lab.release("a");
  await page.getByText("$0.0081").waitFor();
  await inspect(page, "agents-candidate");

  await page.getByRole("link", { name: lab.show().ref }).click();
  await page.getByText("It goes on by itself in").waitFor();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 420, height: 900 });
  await inspect(page, "agents-waiting");
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByText("stopped on request").waitFor();
});
