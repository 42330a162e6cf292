import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listSearches } from "../../src/search/reading/read";
import { Journal, snapshot } from "../../src/search/records/journal";
import { readLaunchRecord, readSearchRecord, readStatusRecord, timestamp } from "../../src/search/records/records";
import { stateOf } from "../../src/search/records/state";
import { loadSearchConfig } from "../../src/search/settings/config";
import { syncStore } from "../../src/search/store/sync";
import { ownerOf } from "../../src/system/ownership/liveness";
import { Sandbox } from "../support/sandbox";
import { BACKENDS, candidate, Lab } from "./support";

const launch = (run_id: string, more = {}) =>
  readLaunchRecord({ schema_version: 2, run_id, name: "no", target: "p", ...more }, "");
const fields = { schema_version: 2, problem: "/p", problem_id: "p", backend: "mutate", model: "", metric: "m" };
const search = (run_id: string, search_id: string, more = {}) =>
  readSearchRecord({ ...fields, run_id, search_id, ...more }, "");
const status = (more = {}) => readStatusRecord({ search_id: "p", state: "done", updated_at: timestamp(), ...more }, "");
const command = (action: "stop" | "prune") => ({
  action,
  reason: "",
  source: "cli",
  graceful: false,
  requested_at: timestamp(),
});

describe.each([...BACKENDS])("the %s store", (backend) => {
  test("reads as empty, and creates nothing, before the first write", () => {
    const lab = new Lab({ backend });
    using searches = lab.open();
    const { store } = searches;
    const key = search("a", "p");
    const none = { records: [], problems: [] };
    expect([store.launches(), store.searches(), store.journal(key)]).toEqual([none, none, none]);
    expect([store.search(key), store.readStatus(key), store.pendingCommands(key)]).toEqual([undefined, undefined, []]);
    expect(readdirSync(join(lab.project, "hillclimb")).sort()).toEqual(["config.yaml", "problems"]);
  });

  test("upserts launches, searches and statuses, and lists by start, then by id", () => {
    using searches = new Lab({ backend }).open();
    const { store } = searches;
    const at = (day: number) => ({ started_at: `2026-01-0${day}T00:00:00.000000+00:00` });
    for (const one of [launch("b", at(1)), launch("a", at(2)), launch("b", { ...at(1), name: "5" })])
      store.recordLaunch(one);
    expect(store.launches().records).toEqual([launch("b", { ...at(1), name: "5" }), launch("a", at(2))]);
    const all = [search("b", "p", at(1)), search("b", "p-2", at(1)), search("a", "q", { ...at(2), problem_id: "pq" })];
    for (const one of [search("b", "p", { model: "old" }), ...all.toReversed()]) store.recordSearch(one);
    expect(store.searches().records).toEqual(all);
    expect(store.searches({ problemKey: "p" }).records).toEqual(all.slice(0, 2));
    expect(store.searches({ launch: "a" }).records).toEqual(all.slice(2));
    for (const state of ["running", "parked"]) store.writeStatus(search("b", "p"), status({ state }));
    expect(all.map((key) => store.readStatus(key)?.state)).toEqual(["parked", undefined, undefined]);
  });

  test("keeps each journal apart and in append order, for other readers too", () => {
    const lab = new Lab({ backend });
    using writer = lab.open();
    using reader = lab.open();
    const [one, other] = [search("a", "p"), search("a", "p-2")];
    const events = Array.from({ length: 12 }, (_, n) => ({ event: "note", n: 12 - n, text: "é\u2028\n😀" }));
    for (const event of events) {
      const stamp = reader.store.journalStamp(one);
      writer.store.append(one, [event]);
      writer.store.append(other, [{ event: "other" }]);
      expect(reader.store.journalStamp(one)).not.toBe(stamp);
    }
    expect(reader.store.journal(one)).toEqual({ records: events, problems: [] });
  });

  test("holds a command until it is acknowledged, and never uses its id again", () => {
    using searches = new Lab({ backend }).open();
    const { store } = searches;
    const key = search("a", "p");
    for (const action of ["stop", "prune"] as const) store.enqueue(key, command(action));
    const first = store.pendingCommands(key);
    expect(first.map((one) => one.command.action)).toEqual(["stop", "prune"]);
    expect([store.pendingCommands(key), store.pendingCommands(search("a", "p-2"))]).toEqual([first, []]);
    for (const { id } of [...first, ...first]) store.acknowledge(key, id);
    store.enqueue(key, command("stop"));
    const ids = [...first, ...store.pendingCommands(key)].map(({ id }) => id);
    expect([ids.length, new Set(ids).size]).toEqual([3, 3]);
  });

  test("reports each unreadable record by its place, and lists the rest", () => {
    const lab = new Lab({ backend });
    {
      using searches = lab.open();
      for (const id of ["good", "bad", "new"])
        searches.store.recordSearch({ ...search("a", id), ...(id === "new" && { schema_version: 9 as 2 }) });
      searches.store.append(search("a", "good"), [
        snapshot(candidate("c001", "draft", 7)),
        { event: "candidate_result" },
      ]);
      searches.store.writeStatus(search("a", "good"), status());
    }
    const runs = join(lab.project, "hillclimb/runs");
    if (backend === "files") {
      lab.write(
        {
          "a/searches/bad/search.yaml": "a: [",
          "a/searches/good/status.json": "",
          ".DS_Store": "x",
          "config.yaml": "",
        },
        runs,
      );
      appendFileSync(join(runs, "a/searches/good/journal.jsonl"), '{"event":"cand\0\0\0');
    } else {
      using db = new Database(join(lab.project, "hillclimb/store.sqlite"));
      db.run("UPDATE searches SET record = '{' WHERE search_id = 'bad'; UPDATE status SET record = ''");
      db.run("INSERT INTO journal VALUES (NULL, 'a', 'good', 'x', NULL, '{\"event\":\"cand')");
    }
    using searches = lab.open();
    searches.store.append(search("a", "good"), [snapshot(candidate("c002", "draft", 9))]);
    const list = listSearches(searches);
    expect(list.searches).toMatchObject([
      { ref: "a/good", state: "unknown", best: { val_score: 9 }, counts: { total: 2 } },
    ]);
    const expected = [
      /bad/,
      /new.*schema_version: only versions 2 to 4/,
      /status/,
      /(line|row) 3 is not a JSON/,
      /event 2 is not a valid/,
    ];
    expect(list.problems.map(({ message }) => message)).toEqual(
      expected.map((pattern) => expect.stringMatching(pattern)),
    );
  });
});

test("files are ASCII, with timestamps and words like `no` quoted, as Python needs", () => {
  const lab = new Lab();
  using searches = lab.open();
  searches.store.recordLaunch(launch("a", { started_at: timestamp() }));
  searches.store.append(search("a", "p"), [{ event: "note", text: "\u2028\u0085😀" }]);
  const read = (path: string) => readFileSync(join(lab.project, "hillclimb/runs/a", path), "utf8");
  expect(read("run.yaml")).toMatch(/^schema_version: 2\n.*name: "no"\n.*started_at: "\d{4}.*\.\d{6}\+00:00"\n/s);
  expect(read("searches/p/journal.jsonl")).toBe('{"event":"note","text":"\\u2028\\u0085\\ud83d\\ude00"}\n');
});

test("the seven states", () => {
  const running = (more: object) => stateOf(status({ state: "running", pid: process.pid, ...more }));
  const owner = ownerOf();
  expect(stateOf(undefined)).toBe("unknown");
  for (const state of ["parked", "stopped", "done", "failed"] as const) expect(stateOf(status({ state }))).toBe(state);
  expect([
    running({}),
    running({ owner }),
    running({ pid: 2 ** 22 + 1, owner: { ...owner, pid: 2 ** 22 + 1, host: "far" } }),
  ]).toEqual(Array(3).fill("running"));
  expect(running({ updated_at: timestamp(new Date(Date.now() - 91_000)) })).toBe("crashed");
  expect(running({ pid: 2 ** 22 + 1 })).toBe("crashed");
  expect(running({ owner: { ...owner, process_start: "1" } })).toBe("crashed");
});

test("later and older spellings of a search and its candidates are read", () => {
  using searches = new Lab().open();
  const { backend, ...rest } = fields;
  const key = readSearchRecord(
    { ...rest, schema_version: 4, run_id: "a", search_id: "p", agent: "toy", lower_is_better: true },
    "",
  );
  searches.store.recordSearch(key);
  const event = "candidate_result";
  const trial = (val_score: number, is_best = false) => ({
    is_best,
    replicates: [{ val_score }, { val_score: val_score + 1 }],
  });
  searches.store.append(key, [
    {
      event,
      candidate_id: "c001",
      operator: "draft",
      status: "ok",
      workspace: "/x",
      trials: [{ val_score: 5 }, { val_score: 9 }, { val_score: 6 }],
    },
    { event: "memory_agent_call" },
    {
      event,
      candidate_id: "c002",
      operator: "draft",
      status: "passing",
      agent: { name: "toy", cost_usd: 2 },
      climber_meta: { a: 1 },
      trials: [trial(4, true), trial(1)],
    },
  ]);
  const [first, second] = new Journal(searches.store, key).all;
  expect(first).toMatchObject({ status: "passing", candidate_dir: "/x", trials: [{ replicates: { length: 3 } }] });
  expect(second).toMatchObject({ backend: { name: "toy" }, policy_meta: { a: 1 } });
  const top = { candidate_id: "c002", val_score: 4.5 };
  expect(listSearches(searches)).toMatchObject({
    problems: [],
    searches: [{ agent: "toy", best: top, selected: top, budget: { cost_usd: 2 } }],
  });
});

test("sync copies each search whole or not at all, leaves a running one for later, and can be repeated", async () => {
  const lab = new Lab();
  {
    using searches = lab.open();
    searches.store.recordLaunch(launch("a"));
    for (const id of ["p", "cut", "live"]) {
      const key = search("a", id, { problem_id: id });
      searches.store.recordSearch(key);
      searches.store.append(key, [
        snapshot(candidate("c000", "baseline", 1)),
        snapshot(candidate("c001", "draft", 2.6359830849)),
      ]);
      searches.store.writeStatus(key, status(id === "live" ? { state: "running", pid: process.pid } : {}));
    }
  }
  expect((await lab.ok(["store", "sync"])).stdout).toContain("Nothing to sync");
  lab.write({ "hillclimb/config.yaml": "store:\n  backend: sqlite\n" });
  {
    using searches = lab.open();
    searches.store.recordLaunch(launch("z"));
  }
  using db = new Database(join(lab.project, "hillclimb/store.sqlite"));
  db.run(
    "CREATE TRIGGER cut BEFORE INSERT ON status WHEN NEW.search_id = 'cut' BEGIN SELECT RAISE(FAIL, 'cut short'); END",
  );
  const report = syncStore(loadSearchConfig(lab.project));
  expect(report).toMatchObject({
    launches: 1,
    searches: 1,
    journal_records: 2,
    running: ["a/live"],
    problems: [{ path: "a/cut" }],
  });
  expect(db.query("SELECT search_id FROM journal UNION SELECT search_id FROM searches").values()).toEqual([["p"]]);
  db.run("DROP TRIGGER cut");
  expect((await lab.ok(["store", "sync"])).stdout).toBe("Imported 0 launches, 1 search and 2 journal records.\n");
  expect(await lab.json(["store", "sync"])).toMatchObject({ searches: 0, journal_records: 0 });
  expect((await lab.ok(["store", "searches", "--problem", "p"])).stdout).toMatch(
    /^SEARCH.*\na\/p +p +done +2\.635983 +no\n$/,
  );

  db.run("UPDATE meta SET value = '3'");
  expect(await lab.cli(["store", "searches"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("schema version 3"),
  });
  expect(db.query("SELECT value FROM meta").values()).toEqual([["3"]]);
  db.run("UPDATE meta SET value = '2'");
});

test("each config location has its own base for paths, and a wrong key is refused with its fix", () => {
  const load = (files: Record<string, string>) => {
    const box = new Sandbox();
    box.write(files);
    const config = loadSearchConfig(box.project);
    expect(existsSync(config.runsDir)).toBe(false);
    return { ...config, runs: config.runsDir.slice(box.project.length + 1) };
  };
  expect(load({})).toMatchObject({ runs: "hillclimb/runs", backend: "files" });
  expect(
    load({ "hillclimb/config.yaml": "store:\nagent:\nbudget: {total_s: }\npaths: {runs_dir: out}\nrouting: {}\n" })
      .runs,
  ).toBe("out");
  expect(load({ "hillclimb.yaml": "store: {backend: SQLite}" })).toMatchObject({ runs: "runs", backend: "sqlite" });
  expect(load({ "hillclimb/hillclimb.yaml": "paths: {runs_dir: out}" }).runs).toBe("hillclimb/out");
  const legacy = load({
    "hillclimb/config.yaml": "backend: Command\nsearch: {parallel_operators: 3}\nbudget: {total_s: 10m}",
  });
  expect(legacy.settings).toMatchObject({ agent: "command", parallel: 3, budget_s: 600 });
  const refusals = {
    "store:\n  backend: sqlight": [':2: store.backend cannot be "sqlight"', "sqlite"],
    "store:\n  backnd: files": ['unknown key "backnd" in store', "backend"],
    "budgt: {}": ["budgt: unknown key", "budget"],
    "budget: {total_s: soon}": ["budget.total_s", "10m"],
  };
  for (const [text, [message, hint]] of Object.entries(refusals)) {
    const error = {
      message: expect.stringContaining(message as string),
      hint: expect.stringContaining(hint as string),
    };
    expect(() => load({ "hillclimb/config.yaml": text })).toThrow(expect.objectContaining(error));
  }
});
