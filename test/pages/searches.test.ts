import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";

import * as fc from "fast-check";
import { treeRows } from "../../views/searches/tree-layout";
import { HEAD, problemIn } from "../search/problems/support";
import { inspect, useBrowser } from "../support/browser";
import { expectDescribed } from "../support/replies";
import { until } from "../support/until";

const HOSTILE = "</script><img src=x onerror=alert(1)>";
const HELD = "777123";

/** A solution prints its score. On the holdout, every score starts with HELD, and so does the output. */
const VERIFIER = `n=$(sh "$HILLCLIMB_SOLUTION") || exit 1
[ "$1" = --holdout ] && n=${HELD}$n
echo "scored $n"; echo $n > "$HILLCLIMB_RESULT"`;

/** Its second candidate is broken, and its fifth waits for a file. Any other scores its own number. */
const AGENT = `n=$(basename "$PWD" | tr -d c0); echo 'thinking ${HOSTILE}'; echo '${HOSTILE}' > notes.md
[ $n = 5 ] && until [ -e problem/go ]; do sleep 0.02; done
if [ $n = 2 ]; then echo 'echo oops >&2; exit 1'; else printf '# a solution\\necho %s\\n' $n; fi > solution.sh`;

function project(backend = "files") {
  const yaml = `${HEAD}baseline: b.sh\nholdout: true\nchart_baselines: {record: 9}`;
  const made = problemIn(yaml, { "b.sh": "echo 0" }, VERIFIER);
  made.box.write({ "hillclimb/config.yaml": `store: {backend: ${backend}}` });
  return made;
}

describe.each(["files", "sqlite"])("on %s", (backend) => {
  test("routes start, stop, resume and prune a search, and only the token shows its holdout", async () => {
    const { box, dir } = project(backend);
    const server = await box.serve();
    const body = { problem: "p", agent_command: AGENT, max_evaluations: 6, budget: "1m" };
    const started = await server.post("/api/v1/searches", body);
    expect(started.status).toBe(202);
    const { ref } = await started.json();
    const here = `/searches/${ref}`;
    const state = (wanted: string) => until(async () => (await server.api(here)).state === wanted);
    await until(async () => (await server.api(here)).candidates.length === 6);
    expect((await server.post(`/api/v1${here}/resume`)).status).toBe(409);
    for (const action of ["stop", "resume", "promote", "candidates/c001/prune"]) {
      expect((await server.get(`/api/v1${here}/${action}`, { method: "POST" })).status).toBe(401);
    }
    expect(await (await server.post(`/api/v1${here}/stop?reason=lunch`)).json()).toMatchObject({ requested: true });
    await state("stopped");
    box.write({ go: "" }, dir);
    expect((await server.post(`/api/v1${here}/resume?max_evaluations=5`)).status).toBe(202);
    await state("done");
    expect(await server.api(here)).toMatchObject({ selected: { val_score: 6 }, budget: { evaluations: 5 } });
    const pruned = await server.post(`/api/v1${here}/candidates/c006/prune`);
    expect(await pruned.json()).toEqual({ ref, pruned: ["c006"], applied: true });
    expect((await server.api(here)).selected).toMatchObject({ candidate_id: "c004", val_score: 4 });
    expect((await server.api(`${here}/progress`)).best.y).toEqual([0, 1, 3, 4]);

    const signed = { headers: { authorization: `Bearer ${box.env.TRIALBOOK_TOKEN}` } };
    const candidate = `${here}/candidates/c004`;
    const showing = ["/searches", here, candidate].flatMap((path) => [path, `/api/v1${path}`]);
    for (const path of [...showing, `/api/v1${candidate}/holdout`]) {
      expect([path, (await (await server.get(path, signed)).text()).includes(`${HELD}4`)]).toEqual([path, true]);
    }
    const { files } = await server.api(candidate);
    const others = [`${here}/progress`, `${candidate}/holdout`, ...files.map((name) => `${candidate}/files/${name}`)];
    for (const path of [...showing, ...others.map((other) => `/api/v1${other}`)]) {
      expect([path, (await (await server.get(path)).text()).includes(HELD)]).toEqual([path, false]);
    }

    for (const path of ["/problems", "/searches", here, `${here}/progress`, candidate]) {
      await expectDescribed(server, `/api/v1${path}`);
    }
    expect(await server.api(here)).toEqual(await box.json(["search", "show", ref]));
  });
});

test("bad requests name the fix, damage is reported, and no link in a candidate's folder is served", async () => {
  const { box } = project();
  const { ref } = await box.json(["search", "start", "p", "--agent-command", AGENT, "--max-evaluations", "1"]);
  const server = await box.serve();
  const resumed = await server.post(`/api/v1/searches/${ref}/resume?parallel=100`);
  expect([resumed.status, (await resumed.json()).error]).toEqual([
    400,
    { code: "usage", message: "100 is out of range", hint: expect.stringContaining("from 1 to 64") },
  ]);
  const refusals = [
    [{ problem: "antena" }, 404, 'Did you mean \\"antenna\\"'],
    [{ problem: "p", budget: "soon" }, 400, "such as 90s"],
    [{ problem: "p", agent: "mutat" }, 400, 'Did you mean \\"mutate\\"'],
    [{ problem: "p", max_evals: 3 }, 400, "unknown key"],
    [{ problem: "p", parallel: 0 }, 400, "parallel"],
    [{}, 400, "nothing to search"],
  ] as const;
  for (const [body, status, text] of refusals) {
    const response = await server.post("/api/v1/searches", body);
    expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(text)]);
  }
  expect((await server.api("/searches")).searches.length).toBe(1);

  const folder = join(box.project, "hillclimb/runs", ref.replace("/", "/searches/"));
  const held = join(folder, "holdout-eval/c001/t0");
  expect(readFileSync(join(held, "exec_stdout.log"), "utf8")).toContain(HELD);
  rmSync(join(folder, "candidates/c001/exec_stdout.log"));
  symlinkSync(join(held, "exec_stdout.log"), join(folder, "candidates/c001/exec_stdout.log"));
  rmSync(join(folder, "candidates/c000"), { recursive: true });
  symlinkSync(held, join(folder, "candidates/c000"));
  const candidates = `/searches/${ref}/candidates`;
  for (const id of ["c000", "c001"]) {
    const page = await server.get(`${candidates}/${id}`);
    expect([page.status, (await page.text()).includes(HELD)]).toEqual([200, false]);
    expect((await server.get(`/api/v1${candidates}/${id}/files/exec_stdout.log`)).status).toBe(404);
  }
  for (const path of [
    "c001/files/..%2F..%2Fjournal.jsonl",
    "..%2Fholdout-eval%2Fc001%2Ft0/files/exec_stdout.log",
    "c999",
  ]) {
    expect((await server.get(`/api/v1${candidates}/${path}`)).status).toBe(404);
  }
  const file = await server.get(`/api/v1${candidates}/c001/files/solution.sh`);
  expect([await file.text(), file.headers.get("content-security-policy")]).toEqual([
    "# a solution\necho 1\n",
    expect.stringContaining("sandbox"),
  ]);

  box.write({ "journal.jsonl": `${readFileSync(join(folder, "journal.jsonl"))}{"event": "cand` }, folder);
  for (const path of ["/searches", `/searches/${ref}`]) {
    expect(await (await server.get(path)).text()).toContain("1 problem in the stored files");
  }
});

test("in the tree every candidate has one row, above its parent, and the leader's line is straight", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(), { minLength: 1, maxLength: 60, size: "max" }), fc.nat(), (picks, lead) => {
      const parentOf = (at: number) => (picks[at] % (at + 1)) - 1;
      const nodes = picks.map((_, at) => ({
        candidate_id: `${at}`,
        parent_id: parentOf(at) < 0 ? null : `${parentOf(at)}`,
      }));
      const rows = treeRows(nodes, `${lead % picks.length}`);
      const place = (id: string) => rows.findIndex(({ candidate }) => candidate.candidate_id === id);
      expect(rows.map(({ candidate }) => candidate.candidate_id).sort()).toEqual(
        nodes.map((node) => node.candidate_id).sort(),
      );
      for (const [at, { candidate, lane, join }] of rows.entries()) {
        // The line that leaves a row runs down its parent's lane, and the first dot that it meets is the parent's.
        const met = rows.findIndex((row, below) => below > at && row.lane <= lane - Number(join === "fork"));
        if (candidate.parent_id === null) expect(join).toBeNull();
        else expect(met).toBe(place(candidate.parent_id));
      }
      expect(rows[place(`${lead % picks.length}`)].lane).toBe(0);
    }),
    { seed: 6 },
  );
});

const browser = useBrowser();

browser.test("a search is started, followed live, stopped, resumed, pruned and promoted from its pages", async () => {
  const { box, dir } = project();
  const server = await box.serve(["--base-path", "/lab/"]);
  const page = await browser.open(server.link);
  await page.getByRole("link", { name: "Searches" }).click();
  await page.getByText("No searches yet").waitFor();
  await page.getByRole("link", { name: "Start a search" }).click();
  await page.getByLabel("Command").fill(AGENT);
  await page.getByLabel("Evaluations").fill("6");
  await inspect(page, "search-start");
  await page.getByRole("button", { name: "Start" }).click();

  await page.locator("#row-c005", { hasText: "pending: agent" }).waitFor();
  await page.locator('#row-c004[data-outcome="selected"]').waitFor();
  await page.locator(".uplot").waitFor();
  await inspect(page, "search-live");
  await page.getByRole("button", { name: "Stop" }).click();
  await page.locator('h1 [data-state="stopped"]').waitFor();
  box.write({ go: "" }, dir);
  await page.getByRole("button", { name: "Resume" }).click();
  await page.locator('#row-c007[data-outcome="selected"] a').click();

  await page.locator(".diff .added", { hasText: "echo 7" }).waitFor();
  expect(await page.locator("#stream").textContent()).toContain(`thinking ${HOSTILE}`);
  expect(await page.locator("main img").count()).toBe(0);
  expect(await page.locator("#prompt").textContent()).toContain("A test.");
  expect(await page.locator("#holdout-output").textContent()).toContain(`scored ${HELD}7`);
  await inspect(page, "search-candidate");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Prune" }).click();
  await page.locator('header[data-outcome="pruned"]').waitFor();

  await page.getByRole("link", { name: "Searches" }).click();
  await page.locator(".uplot").waitFor();
  await inspect(page, "search-list");
  await page.locator("tbody th a").click();
  await page.getByRole("button", { name: "Promote" }).click();
  await page.getByRole("heading", { name: "p: candidate c006" }).first().waitFor();
});
