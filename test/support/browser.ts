// A real browser. A page that logs an error fails its test.
import { afterAll, expect } from "bun:test";
import { join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, firefox, type Page } from "playwright-core";
import { findProgram } from "../../scripts/programs";
import { cleanUp } from "./cleanup";
import { testWith } from "./needs";

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/** No name is looked up, so only loopback can be reached. */
const QUIET_FIREFOX = { "network.dns.disabled": true };

/** What Firefox makes of a refresh that is under way when its page is left. */
const CUT_SHORT = /^htmx: htmx:error: NetworkError/;

const LAUNCHERS = {
  chromium: () => chromium.launch({ executablePath: findProgram("chromium"), args: QUIET }),
  // Over WebDriver BiDi. From 1.65 on, Playwright sends a command that Firefox 157 does not know.
  firefox: () =>
    firefox.launch({ channel: "moz-firefox", executablePath: findProgram("firefox"), firefoxUserPrefs: QUIET_FIREFOX }),
};
let chosen: keyof typeof LAUNCHERS = "chromium";

/** The test files that `load` imports get Firefox in place of Chromium. */
export async function inFirefox(load: () => Promise<unknown>) {
  chosen = "firefox";
  await load().finally(() => {
    chosen = "chromium";
  });
}

/** Call once in a test file. Returns its `test`, and `open`, which loads an address in a fresh profile. */
export function useBrowser() {
  const name = chosen;
  let browser: Promise<Browser> | undefined;
  afterAll(async () => (await browser)?.close());

  /** Errors that match `expected` are the test's own doing. */
  async function open(url: string, { expected, ...options }: BrowserContextOptions & { expected?: RegExp } = {}) {
    browser ??= LAUNCHERS[name]();
    const context = await (await browser).newContext({ viewport: { width: 1360, height: 900 }, ...options });
    const page = await context.newPage();
    page.setDefaultTimeout(20_000);
    // A question is agreed to, unless the test listens for it.
    page.on("dialog", (dialog) => page.listenerCount("dialog") === 1 && dialog.accept());
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    cleanUp(async () => {
      const unexpected = errors.filter((error) => !expected?.test(error) && !CUT_SHORT.test(error));
      await context.close();
      expect(unexpected).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  return { open, test: testWith(name) };
}

/** Fails on a serious accessibility finding. With $SCREENSHOTS set to a folder, also saves a picture there. */
export async function inspect(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
  await page.evaluate(axe.source);
  const { violations } = (await page.evaluate("axe.run()")) as axe.AxeResults;
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
}
