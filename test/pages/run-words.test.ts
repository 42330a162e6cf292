// What a run said and drew reaches its pages whole.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { changedWords } from "../../src/text/changed-words";
import { inspect, useBrowser } from "../support/browser";
import { printing, Sandbox, waitingFor } from "../support/sandbox";
import { until } from "../support/until";

const { open, test: browserTest } = useBrowser();
const agent = (kind: string, data: object) => ({ type: "agent.event", agent: "solver", kind, data });
const call = (instance_id: string, content: unknown, prompt = "Go.") => ({
  type: "llm.call",
  model: "small",
  request: { messages: [{ role: "user", content: prompt }] },
  response: { message: { content } },
  usage: { input_tokens: 10, output_tokens: 2 },
  cost_usd: 0.25,
  meta: { instance_id },
});

test("transcripts keep unnamed tool calls or count them, zeros fail, and replies and deep matches show", async () => {
  const box = new Sandbox();
  const thought = [
    { type: "reasoning", reasoning: "c2VhbGVk", redacted: true, summary: "Weighed both." },
    { type: "text", text: "It is four." },
  ];
  const close = (id: string, right: number) =>
    agent("instance", { id, scores: { right, slips: 0, toxic: !right, length: 7 - 7 * right } });
  const events = [
    call("a", thought, `${'a "long" prompt\n'.repeat(2000)}The question.`),
    agent("tool_call", { id: "1", name: "abacus" }),
    agent("tool_result", { id: "1", output: "clicked" }),
    call("a", "Done."),
    close("a", 1),
    call("b", "One."),
    call("c", "Other."),
    agent("tool_call", { id: "2", name: "whose" }),
    close("b", 0),
    close("c", 1),
    { type: "log", message: `${"hay ".repeat(5000)}Needle${" hay".repeat(5000)}` },
  ];
  box.experiment("e", printing(...events), "results: {instance/slips: min, instance/toxic: min}");
  const { id, envelopes } = await box.run("e", ["--quiet"]);
  const server = await box.serve();
  const tab = async (path: string) => (await server.get(`/runs/${id}${path}`)).text();

  const first = await tab("/conversation?instance=a");
  expect(first).toMatch(/20 → 4 tokens · \$0.5 in all.*Weighed both.*abacus.*clicked/s);
  expect(first).not.toMatch(/c2VhbGVk|Left out/);
  expect(await tab("/conversation?instance=b")).toContain("Left out for naming no instance: 1 turn");
  expect(await server.api(`/runs/${id}/instances?failed=true`)).toMatchObject({
    failed: 1,
    instances: [{ id: "b", usage: { input_tokens: 10, output_tokens: 2, cost_usd: 0.25 } }],
  });
  const instances = await tab("/instances");
  expect(instances).toMatch(/1 of 3 fail.*Cost \(\$\)/s);
  expect(instances.match(/(?<=class="failure"><span>)\w+/g)).toEqual(["true"]);
  const { seq } = envelopes().find(({ event }) => event.type === "llm.call");
  expect(await tab(`/prompt/${seq}`)).toContain(`href="runs/${id}/text/${seq}?prompt=true"`);
  expect(await tab(`/text/${seq}?prompt=true`)).toEndWith('a "long" prompt\nThe question.');
  expect(await tab("")).toContain("tokens): It is four.");
  expect(await tab("/log?q=needle")).toContain("hay <mark>Needle</mark> hay");
});

test("a diff of two long prompts shows the changed words, as params and in files", async () => {
  const box = new Sandbox();
  const ids: string[] = [];
  for (const word of ["briefly", "thoroughly"]) {
    const prompt = `${"You are a careful judge of sums. ".repeat(75)}Answer ${word}.`;
    box.experiment("e", "true", "params: {prompt: x}", { "system.txt": prompt });
    ids.push((await box.run("e", ["--set", `prompt=${prompt}`])).id);
  }
  expect((await box.ok(["diff", ...ids])).stdout).toMatch(/prompt +….*Answer briefly\. +→ +….*Answer thoroughly\./);
  const page = await (await (await box.serve()).get(`/diff?a=${ids[0]}&b=${ids[1]}`)).text();
  const marked = [...page.matchAll(/Answer <mark>(\w+)</g)].map(([, word]) => word);
  expect(marked).toEqual(["briefly", "thoroughly", "briefly", "thoroughly"]);
  expect(page.split("careful").length).toBeLessThan(10);
});

test("two texts that differ never read alike once they are shortened", () => {
  const words = fc
    .array(fc.constantFrom("a", "be", "sea", " ", "\n", "😀"), { maxLength: 300 })
    .map((all) => all.join(" "));
  const property = fc.property(words, words, words, words, (start, one, other, end) => {
    fc.pre(one !== other);
    const [before, after] = changedWords(start + one + end, start + other + end);
    expect(before).not.toEqual(after);
  });
  return fc.assert(property, { seed: 1, numRuns: 40 });
});

browserTest("an image logged at many steps has a slider, which follows a live run until it is moved", async () => {
  const box = new Sandbox();
  const draw = (path: string) =>
    `echo "<svg xmlns='http://www.w3.org/2000/svg' width='$((100 + s))' height='90'><circle cx='50' cy='45' r='$s'/></svg>" > ${path}`;
  const logging = (steps: string) =>
    `for s in ${steps}; do ${draw("now.svg")}; "$TRIALBOOK" emit artifact now.svg --name Sample --step $s; done`;
  const script = [
    `mkdir out; for s in 2 10; do ${draw("out/epoch_$s.svg")}; ${draw("out/cat$s.svg")}; ${draw('"out/k+step+$s+timestamp+9$s+x.svg"')}; done`,
    '"$TRIALBOOK" emit artifact out',
    ...[logging("5 10"), "echo ready", waitingFor("1"), logging("20"), waitingFor("2"), logging("40")],
  ];
  box.experiment("e", script.join("\n"));
  box.start(["run", "e"]);
  const { id } = await box.printed("ready");
  const page = await open(`${(await box.serve()).url}/runs/${id}/artifacts`);
  const shows = (width: number) =>
    until(() =>
      page.getByAltText("Sample").evaluate((image: HTMLImageElement, wanted) => image.naturalWidth === wanted, width),
    );
  expect(await page.locator(".gallery h2").allInnerTexts()).toEqual([
    "out/cat10.svg",
    "out/cat2.svg",
    "out/epoch_*.svg",
    "out/k*.svg",
    "Sample",
  ]);
  await shows(110);
  box.write({ 1: "" });
  await shows(120);
  await page.getByLabel("Step of Sample").press("Home");
  box.write({ 2: "" });
  await page.getByRole("link", { name: "4 steps" }).waitFor();
  await shows(105);
  await page.reload();
  await page.getByText("step 5", { exact: true }).waitFor();
  await inspect(page, "run-image-steps");
  await page.getByRole("link", { name: "4 steps" }).click();
  await page.locator(".gallery .card").nth(9).waitFor();
});

test("the Instances tab says when it leaves scores out", async () => {
  const box = new Sandbox();
  const scores = Object.fromEntries(Array.from({ length: 41 }, (_, at) => [`s${at}`, at < 40]));
  box.experiment("e", printing(agent("instance", { id: "a", scores })));
  const { id } = await box.run("e", ["--quiet"]);
  const page = await (await (await box.serve()).get(`/runs/${id}/instances`)).text();
  expect(page).toMatch(/the first 40 of 41 scores.*Failed 1/s);
});
