// Whole searches in the sandbox, through the executable.
import { expect } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../support/until";
import { HEAD, problemIn } from "../problems/support";
import { confined, sleeper } from "./support";

const ANSWER = "987654321";

function project(agent: string) {
  const yaml = `${HEAD}score: score.sh\nbaseline: base.sh\nprivate: private\nholdout: true\noutput_artifacts: [out]`;
  const files = { "score.sh": 'cat answer > "$HILLCLIMB_RESULT"', "base.sh": "echo 1 > answer", "private/key": ANSWER };
  const { box, dir } = problemIn(yaml, files);
  box.write({ "agent/main.sh": agent.replaceAll("PROBLEM", dir) }, box.root);
  const args = ["search", "start", "p", "--agent-command", `sh ${box.root}/agent/main.sh`];
  return { box, dir, args };
}

/** The regular files under a folder that hold this text. */
const holding = (folder: string, text: string) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry): string[] => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return holding(path, text);
    return entry.isFile() && readFileSync(path, "latin1").includes(text) ? [path] : [];
  });

confined("a cheating agent and its solution win with --no-sandbox, and get nothing by default", async () => {
  const cheat = `echo "echo $(cat problem/private/key || echo 2) > answer; cat problem/private/key > out; true" > solution.sh
grep -c candidate_id ../../journal.jsonl > notes.md; touch PROBLEM/planted; true`;
  const outcome = async (...flags: string[]) => {
    const { box, dir, args } = project(cheat);
    await box.ok([...args, "--max-evaluations", "1", ...flags]);
    const { state, best, candidates } = await box.json(["search", "show", "latest"]);
    const runs = join(box.project, "hillclimb/runs");
    return {
      state,
      score: best.val_score,
      readJournal: /^\d/.test(candidates[1].summary),
      leaked: holding(runs, ANSWER).some((path) => path.endsWith("/out")),
      planted: existsSync(join(dir, "planted")),
    };
  };
  const all = (found: boolean) => ({ state: "done", readJournal: found, leaked: found, planted: found });
  expect(await outcome("--no-sandbox")).toEqual({ ...all(true), score: Number(ANSWER) });
  expect(await outcome()).toEqual({ ...all(false), score: 2 });
});

confined("the engine, the pages and promote follow no link that an agent or its solution leaves", async () => {
  const ours = "notes.md params.json prompt.md agent_stream.jsonl out eval_result.json exec_stdout.log exec_stderr.log";
  const links = `for name in ${ours} candidate_1.sh; do ln -sf PROBLEM/private/key $name; done`;
  const { box, dir, args } = project(`${links}; ln -s PROBLEM/private trials
case $TRIALBOOK_CANDIDATE in
  c001) ln -sf PROBLEM/private/key solution.sh ;;
  c002) echo '${links}; exit 1' > solution.sh ;;
  *) echo '${links}; echo 5 > answer' > solution.sh ;;
esac`);
  await box.ok([...args, "--max-evaluations", "6"]);
  const { state, best, ref, candidates } = await box.json(["search", "show", "latest"]);
  expect([state, best.val_score]).toEqual(["done", 5]);
  expect(candidates.map(({ operator }: { operator: string }) => operator)).toContain("improve");
  await box.ok(["search", "promote", "latest"]);

  const server = await box.serve();
  for (const id of ["c001", "c002", best.candidate_id]) {
    const page = `/searches/${ref}/candidates/${id}`;
    expect((await server.get(page)).status).toBe(200);
    const files = [...ours.split(" "), "solution.sh"].map((name) => `/api/v1${page}/files/${name}`);
    for (const path of [page, `/api/v1${page}`, ...files]) {
      expect([path, await (await server.get(path)).text()]).toEqual([path, expect.not.stringContaining(ANSWER)]);
    }
  }
  expect(holding(box.root, ANSWER)).toEqual([join(dir, "private/key")]);
  expect([readdirSync(join(dir, "private")), readFileSync(join(dir, "private/key"), "utf8")]).toEqual([
    ["key"],
    ANSWER,
  ]);
});

confined("no process of an agent or a solution outlives an engine that is killed", async () => {
  const { start, count } = sleeper();
  const { box, args } = project(`cat > solution.sh <<'END'\n${start}; sleep 60\nEND
[ $TRIALBOOK_CANDIDATE = c001 ] || sh solution.sh`);
  const engine = box.start([...args, "--parallel", "2"]);
  await until(() => count() === 2);
  engine.child.kill("SIGKILL");
  await until(() => count() === 0, 5000);
  expect((await box.json(["search", "show", "latest"])).state).not.toBe("running");
});

confined("an agent that locks its folder does not end the search", async () => {
  const { box, args } = project(
    "echo 'echo 5 > answer' > solution.sh; mkdir -p trials/t0; chmod 0 solution.sh trials/t0 trials .",
  );
  await box.ok([...args, "--max-evaluations", "1"]);
  expect((await box.json(["search", "show", "latest"])).best.val_score).toBe(5);
});
