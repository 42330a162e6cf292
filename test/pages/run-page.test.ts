import { expect } from "bun:test";
import { inspect, useBrowser } from "../support/browser";
import { printing, Sandbox, waitingFor } from "../support/sandbox";

const { open, test } = useBrowser();
const loss = (step: number, value: number | string) => ({ type: "metric", name: "loss", value, step });

test("a live run's page gains events and points without a reload, and its Stop button stops it", async () => {
  const box = new Sandbox();
  const script = [
    printing(loss(0, 1), loss(1, 0.8)),
    String.raw`printf '\033[31mred\033[0m first\n'; printf '\r10%%' >&2`,
    waitingFor("go"),
    String.raw`printf '\r100%%\n' >&2`,
    printing(loss(2, "NaN"), loss(3, 0.25)),
    "sleep 999",
  ];
  box.experiment("live", script.join("\n"), "params: {lr: 0.5}\nresults: {loss: min}");
  const page = await open((await box.serve()).link);
  await page.getByText("No runs yet").waitFor();
  await inspect(page, "runs-empty");

  const runner = box.start(["run", "live"]);
  await page.locator("tbody tr a").first().click();
  await page.locator('.uplot[data-points="2"]').waitFor();
  await page.locator(".event[data-partial]", { hasText: "10%" }).waitFor();
  expect(await page.getByText("red", { exact: true }).getAttribute("style")).toContain("--ansi-red");

  box.write({ go: "" });
  await page.locator('.uplot[data-points="4"][data-marks="1"]').waitFor();
  await page.locator(".event", { hasText: "100%" }).waitFor();
  expect(await page.locator('.event[data-type="stderr"] .text').allTextContents()).toEqual(["100%"]);
  await inspect(page, "run-live");

  await page.getByRole("button", { name: "Stop" }).click();
  await page.locator('h1 [data-state="interrupted"]').waitFor();
  expect((await runner.done).code).toBe(143);
  expect(await page.getByRole("button", { name: "Stop" }).count()).toBe(0);
});
