import { expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { readConversation } from "../../src/query/events/conversation";
import { instanceTable } from "../../src/query/events/instances";
import { inspect, useBrowser } from "../support/browser";
import { printing, Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

const { open, test: browserTest } = useBrowser();
const MARKUP = "</script><img src=x onerror=alert(1)>";
const agent = (kind: string, data: object, meta?: object) => ({
  type: "agent.event",
  agent: "solver",
  kind,
  data,
  meta,
});
const say = (content: string, channel: string, meta?: object) => ({
  type: "message",
  from: "judge",
  content,
  channel,
  meta,
});
const artifact = (path: string) => ({ type: "artifact", name: path, path });

test("turns find their instance and repeat, results their calls, and scores are summed up", async () => {
  const box = new Sandbox();
  const [a, b] = [
    { instance_id: "a", repeat: 1 },
    { instance_id: "a", repeat: 2 },
  ];
  const events = [
    agent("tool_call", { tool_call_id: "0", name: "f", arguments: { text: "first" } }, a),
    agent("tool_call", { tool_call_id: "0", name: "f", arguments: {} }, b),
    agent("tool_result", { tool_call_id: "0", output: "for the first" }, a),
    agent("tool_result", { tool_call_id: "0", output: "for the second", exit_code: 2 }, b),
    agent("instance", { id: "a", repeat: 1, scores: { ok: true, x: 1, grade: "A" } }),
    agent("instance", { id: "a", repeat: 2, scores: { ok: false, x: "NaN", grade: "A" } }),
    say("old style", "sample:7"),
    agent("sample", { id: 7, epoch: 1, scores: { ok: true, x: 4, grade: "B" } }),
    say("names no instance", "main"),
    agent("instance", { id: "z", error: "timeout" }),
  ];
  box.experiment("e", printing(...events));
  const { dir } = await box.run("e", ["--quiet"]);
  const turns = async (instance: string, repeat?: string) => (await readConversation(dir, { instance, repeat })).turns;
  const closing = { kind: "instance" };
  expect(await turns("a", "1")).toMatchObject([
    { input: '{"text":"first"}', result: { output: "for the first", failed: false } },
    closing,
  ]);
  expect(await turns("a", "2")).toMatchObject([{ result: { output: "for the second", failed: true } }, closing]);
  expect(await turns("a")).toHaveLength(4);
  expect(await turns("7", "1")).toMatchObject([{ speech: { text: "old style" } }, closing]);
  expect(await turns("z")).toMatchObject([{ speech: { text: "names no instance" } }, { error: "timeout" }]);
  expect(turns("y")).rejects.toThrow('no instance "y"');

  expect((await instanceTable(dir)).scores).toEqual([
    { name: "ok", kind: "rate", n: 3, value: 2 / 3 },
    { name: "x", kind: "mean", n: 2, value: 2.5 },
    {
      name: "grade",
      kind: "counts",
      n: 3,
      counts: [
        { value: "A", count: 2 },
        { value: "B", count: 1 },
      ],
    },
  ]);
  const ids = async (query: object) =>
    (await instanceTable(dir, query)).instances.map(({ id, repeat }) => id + (repeat ?? ""));
  expect(await ids({ sort: "x" })).toEqual(["a1", "71", "a2", "z"]);
  expect(await ids({ sort: "-x" })).toEqual(["71", "a1", "a2", "z"]);
  expect(await ids({ failed: true })).toEqual(["a2", "z"]);
});

test("artifacts come whole or by range, tables as people save them, and nothing outside the run", async () => {
  const box = new Sandbox();
  const tables = {
    "a.csv": "k,v\nx,=1+1\ny,2\n",
    "b.csv": "\ufeffk;v\r\n\r\nx;=1+1\ny;2\r\n;\r\n",
    "c.TSV": "Results\n\nk\tv\nx\t=1+1\ny\t2",
    "d.csv": Buffer.from("\ufeffk,v\nx,=1+1\ny,2\n", "utf16le"),
  };
  const files = { ...tables, "n é.txt": "0123456789", "100%.txt": "p", "page.html": MARKUP, "link.txt": "" };
  box.experiment("e", printing(...Object.keys(files).map(artifact)), "", files);
  const { id, dir } = await box.run("e", ["--quiet"]);
  rmSync(join(dir, "artifacts/link.txt"));
  symlinkSync(join(dir, "run.json"), join(dir, "artifacts/link.txt"));
  const server = await box.serve();
  const get = (path: string, range?: string) =>
    server.get(`/api/v1/runs/${id}/artifacts/${path}`, { headers: range ? { range } : {} });

  expect(await (await get("n%20%C3%A9.txt")).text()).toBe("0123456789");
  expect(await (await get("100%25.txt")).text()).toBe("p");
  const part = await get("n%20%C3%A9.txt", "bytes=2-4");
  expect([part.status, part.headers.get("content-range"), await part.text()]).toEqual([206, "bytes 2-4/10", "234"]);
  expect(await (await get("n%20%C3%A9.txt", "bytes=-2")).text()).toBe("89");
  expect((await get("n%20%C3%A9.txt", "bytes=50-")).status).toBe(416);
  expect((await get("page.html")).headers.get("content-security-policy")).toStartWith("sandbox;");
  for (const path of ["../run.json", "%2e%2e%2frun.json", join(dir, "run.json"), "link.txt"])
    expect((await get(path)).status).toBe(404);

  const gallery = await (await server.get(`/runs/${id}/artifacts`)).text();
  const shown = [...gallery.matchAll(/<thead>.*?<\/tbody>/g)].map(([table]) =>
    table.replace(/(<[^>]*>)+/g, " ").trim(),
  );
  expect(shown).toEqual(Array(4).fill("k v x =1+1 y 2"));
  expect(gallery).not.toContain("link.txt");
  expect(gallery).not.toContain("<img src=x");
});

test("a page stays small beside a 20 MB event, which is whole on request", async () => {
  const box = new Sandbox();
  const huge = String.raw`printf '{"type":"message","from":"a","channel":"c","content":"%s"}\n' "$(head -c 20000000 /dev/zero | tr '\0' x)"`;
  box.experiment("e", `seq 2000\n${huge}`);
  const { id } = await box.run("e", ["--quiet"]);
  const server = await box.serve();
  const seq = (await server.api(`/runs/${id}/events?type=message`)).events[0].seq;
  for (const tab of ["", "/log", "/conversation", `/events/${seq}`]) {
    const reply = await server.get(`/runs/${id}${tab}`);
    expect([reply.status, (await reply.text()).length < 300_000]).toEqual([200, true]);
  }
  expect((await server.api(`/runs/${id}/events/${seq}`)).event.content).toHaveLength(20_000_000);
});

browserTest("from a score to its transcript to one event, and the files", async () => {
  const box = new Sandbox();
  const row = (id: string, correct: boolean) => {
    const meta = { instance_id: id };
    const content = [
      { type: "reasoning", reasoning: `Thinking about ${id}` },
      { type: "text", text: "I will count them." },
    ];
    const usage = { input_tokens: 120, output_tokens: 31 };
    const request = { messages: [{ role: "system", content: "Be brief." }] };
    return [
      say(`How many primes lie below 100? ${MARKUP}`, `instance:${id}`),
      {
        type: "llm.call",
        agent: "solver",
        model: "mock/small",
        request,
        response: { message: { content } },
        usage,
        latency_ms: 1400,
        meta,
      },
      agent("tool_call", { tool_call_id: id, name: "python", arguments: { code: "len(primes(100))" } }, meta),
      agent("tool_result", {
        tool_call_id: id,
        output: correct ? "25" : `${"Traceback ".repeat(500)}the end`,
        ok: correct,
      }),
      agent("instance", { id, scores: { correct, seconds: id.length / 3, grade: correct ? "A" : "C" } }),
    ];
  };
  const files = {
    "plot.svg":
      '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="160"><circle cx="150" cy="80" r="60" fill="teal"/></svg>',
    "scores.csv": "row,score\nq/1,0.5\nq/2,0.75\n",
    "notes.txt": "A line of notes.\n".repeat(2000),
  };
  const events = [
    say("Begin.", "main"),
    ...row("q/1", true),
    ...row("q/2 é", false),
    ...Object.keys(files).map(artifact),
  ];
  box.experiment("quiz", printing(...events), "params: {topic: primes}", files);
  const { id } = await box.run("quiz", ["--quiet"]);
  const page = await open(`${(await box.serve()).url}/runs/${id}/instances`);
  await page.getByText("1 of 2 pass").waitFor();
  await inspect(page, "run-instances");
  await page.getByRole("link", { name: "Failed 1" }).click();
  await page.waitForURL(/failed/);
  await page.locator("tbody a").click();
  await page.getByText("Instance q/2 é").waitFor();
  await page.getByText("120 → 31 tokens · 1.4s").waitFor();
  await page.getByText("120 → 31 tokens in all").waitFor();
  expect(await page.locator(".turn").count()).toBe(4);
  expect(await page.locator(".words").first().innerText()).toEndWith(MARKUP);
  await page.getByText("Reasoning").click();
  await page.getByText("Thinking about q/2").waitFor();
  await page.getByText("Prompt").click();
  await page.getByText("Be brief.").waitFor();
  await inspect(page, "run-transcript");
  await page.getByRole("button", { name: "Show all of it" }).click();
  await page.locator(".result[data-failed] .whole pre", { hasText: /^Traceback .* the end$/ }).waitFor();
  expect(await page.locator(".result pre:visible").count()).toBe(1);

  await page.locator('[data-kind="llm"] .when').click();
  await page.locator('.event[aria-current][data-type="llm.call"]').waitFor();
  await inspect(page, "run-event");
  await page.getByRole("link", { name: "Conversation" }).click();
  await page.getByRole("link", { name: "main" }).click();
  await page.waitForURL(/channel/);
  expect(await page.locator(".words").allInnerTexts()).toEqual(["Begin."]);

  await page.getByRole("link", { name: "Artifacts" }).click();
  await until(() => page.locator(".gallery img").evaluate((image: HTMLImageElement) => image.naturalWidth === 300));
  await page.getByText("only its start is shown").waitFor();
  await inspect(page, "run-artifacts");
});

browserTest("the log follows only at the bottom, and a search finds a line long gone by", async () => {
  const box = new Sandbox();
  const script = [
    String.raw`printf 'a \033[32mNee\033[0mdle (1)\n'; echo 'needle (2)'; seq 3000`,
    waitingFor("1"),
    "echo second",
    waitingFor("2"),
    "seq 20; echo third >&2",
  ];
  box.experiment("e", script.join("\n"));
  const running = box.start(["run", "e", "--quiet"]);
  const { id } = await box.printed("3000");
  const page = await open(`${(await box.serve()).url}/runs/${id}/log`);
  const fromEnd = () =>
    page.locator("#feed").evaluate((feed) => feed.scrollHeight - feed.scrollTop - feed.clientHeight);
  box.write({ 1: "" });
  await page.getByText("second", { exact: true }).waitFor();
  expect(await fromEnd()).toBeLessThan(8);
  await page.locator("#feed").evaluate(
    (feed) =>
      new Promise((done) => {
        feed.addEventListener("scrollend", done);
        feed.scrollTop = 100;
      }),
  );
  box.write({ 2: "" });
  await page.getByText("third").waitFor();
  expect(await page.locator("#feed").evaluate((feed) => feed.scrollTop)).toBe(100);
  await running.done;
  await page.getByText("Times in UTC").waitFor();
  await page.getByRole("button", { name: "Earlier lines" }).focus();
  const reading = page.locator(`[data-seq="${await page.locator(".event").first().getAttribute("data-seq")}"]`);
  const [place, rows] = [(await reading.boundingBox())?.y ?? 0, await page.locator(".event").count()];
  await page.keyboard.press("Enter");
  await page
    .locator(".event")
    .nth(rows + 100)
    .waitFor();
  expect((await reading.boundingBox())?.y).toBeCloseTo(place, -0.5);

  await page.getByRole("searchbox").fill("NEEDLE (");
  await page.keyboard.press("Enter");
  await page.locator("mark").first().waitFor();
  expect(await page.locator("mark").allInnerTexts()).toEqual(["Nee", "dle (", "needle ("]);
  expect(await page.locator(".event .text").allInnerTexts()).toEqual(["a Needle (1)", "needle (2)"]);
  await inspect(page, "run-log");
});

browserTest("runs are overlaid, a zoom fetches detail, and the view is in the address", async () => {
  const box = new Sandbox();
  const curve = `seq 20000 | awk -v r="$TRIALBOOK_PARAM_RATE" '{ printf "{\\"type\\":\\"metric\\",\\"name\\":\\"loss\\",\\"value\\":%g,\\"step\\":%d}\\n", exp(-r * $1 / 20000) * (1 + rand() / 3), $1 }'`;
  box.experiment("e", curve, "params: {rate: 2, same: 1}");
  const ids = [(await box.run("e", ["--quiet"])).id, (await box.run("e", ["--quiet", "--set", "rate=5"])).id];
  const page = await open(`${(await box.serve()).url}/charts?runs=${ids},GONE`);
  await page.getByText("1 problem").waitFor();
  expect(await page.locator("td.params").allInnerTexts()).toEqual(["2", "5"]);
  await page.getByLabel("Smoothing").selectOption("0.99");
  await page.getByLabel("Log scale").check();
  await page.reload();
  await page.locator('.uplot[data-scale="log"]').waitFor();
  expect(await page.getByLabel("Smoothing").inputValue()).toBe("0.99");
  await inspect(page, "overlay");

  const area = await page.locator(".u-over").boundingBox();
  if (!area) throw new Error("the chart has no area");
  await page.mouse.move(area.x + 300, area.y + 50);
  await page.mouse.down();
  await page.mouse.move(area.x + 400, area.y + 50, { steps: 3 });
  await page.mouse.up();
  const points = Number(await page.locator(".uplot[data-zoomed]").getAttribute("data-points"));
  expect(Math.abs(points - (20_000 * 100) / area.width)).toBeLessThan(30);
  await page.mouse.move(area.x + 500, area.y + 40, { steps: 3 });
  await inspect(page, "overlay-zoomed");
  await page.getByRole("link", { name: "Remove" }).first().click();
  await page.getByText("Charts of 1 run").waitFor();
  await page.locator('.uplot[data-zoomed][data-scale="log"]').waitFor();
  expect(await page.getByLabel("Smoothing").inputValue()).toBe("0.99");
  await page.goBack();
  await page.locator('.uplot[data-zoomed][data-lines="2"]').waitFor();
  await page.locator(".u-over").dispatchEvent("dblclick");
  await page.locator(".uplot:not([data-zoomed])").waitFor();
  await page.getByLabel("X axis").selectOption("time");
  await page.locator(".u-legend", { hasText: "seconds" }).waitFor();

  const series = [
    { label: "best", x: [0, 1, 2, 3], y: [1, 2, 2.5, 4], lo: [0.5, 1, 2, 3], hi: [2, 3, 3, 5], stepped: true },
  ];
  const spec = JSON.stringify({ series, xLabel: "candidate", rules: [{ y: 8, label: "target" }] });
  await page.locator("line-chart").evaluate((chart, text) => chart.setAttribute("data-spec", text), spec);
  await page.locator('.uplot[data-points="4"]').waitFor();
  expect(await page.locator(".u-series:visible").allInnerTexts()).toEqual([
    expect.stringContaining("candidate"),
    expect.stringContaining("best"),
  ]);
  await inspect(page, "chart-band");
});
