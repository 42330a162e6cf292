// Evaluations as Slurm jobs. The engine and its agents stay on this machine.
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { resourceFlags, type SlurmSettings } from "../../catalog/project/slurm-settings";
import { CommandFailure, TrialbookError } from "../../system/errors";
import { listFolder, readRecord, removeAll, writeRecord } from "../../system/files";
import type { Json } from "../../system/formats/json";
import type { Env } from "../../system/places";
import { cancelJobs, isActive, queueListing, readWithSlurm } from "../../system/slurm/queue";
import { isSetForAJob, type Submitted, submitJob } from "../../system/slurm/submit";
import type { Evaluation, UnitTestsResult } from "../problems/evaluate";
import { excerpt } from "../problems/untrusted";
import type { EvaluationRequest } from "../problems/workspace";
import { searchDir } from "../records/layout";
import { type SearchRecord, timestamp } from "../records/records";
import type { SearchConfig } from "../settings/config";
import type { SearchSubject } from "../subject";
import { type Errand, type ErrandAnswer, errandFile } from "./errands";

const POLL_MS = 200;
/** How long a network file system may hide the answer of a job that has ended. */
const LAG_MS = 60_000;
/** The endings that are the doing of the code under test. */
const OVER_A_LIMIT: Record<string, string> = {
  TIMEOUT: "went over Slurm's time limit",
  OUT_OF_MEMORY: "ran out of memory on Slurm",
};

function unscored(step: Errand["step"], { seed }: EvaluationRequest, fault: string): Evaluation | UnitTestsResult {
  const facts = { returncode: 1, duration_s: 0, cpu_s: 0, timed_out: false, stdout_tail: "" };
  if (step === "test") return { ...facts, passed: false, stderr_tail: `The tests ${fault}.` };
  const nothing = { submission_ok: false, val_score: null, report: null, metrics: {}, instance_scores: {} };
  const replicate = { ...facts, ...nothing, seed: seed ?? null, started_at: timestamp(), finished_at: timestamp() };
  return { replicate, failure: `the evaluation ${fault}`, stderrTail: "" };
}

/** Its answer, or else the state in which the job ended without one. */
async function awaitAnswer(
  dir: string,
  { job, cluster }: Submitted,
  { signal, onWait }: EvaluationRequest,
): Promise<ErrandAnswer | string> {
  const sentAt = Date.now();
  // Listing the folder makes NFS look again.
  const has = (name: "started" | "answer"): boolean => listFolder(dir).includes(basename(errandFile(dir, name)));
  let endedAt: number | undefined;
  for (; ; await Bun.sleep(POLL_MS)) {
    signal?.throwIfAborted();
    const listing = await readWithSlurm(() => queueListing({ uid: process.getuid?.() ?? 0, cluster }, sentAt));
    if (has("answer")) return readRecord(errandFile(dir, "answer")) as unknown as ErrandAnswer;
    onWait?.(!has("started"));
    if (typeof listing === "string" || isActive(listing.get(`${job}_0`))) continue;
    const state = listing.get(`${job}_0`)?.state ?? "COMPLETED";
    endedAt ??= Date.now();
    if (state !== "COMPLETED" || Date.now() - endedAt > LAG_MS) return state;
  }
}

export async function onSlurm(
  subject: SearchSubject,
  search: SearchRecord,
  settings: SlurmSettings,
  { config, env: outer }: { config: SearchConfig; env: Env },
): Promise<SearchSubject> {
  const env = Object.fromEntries(
    Object.entries(outer).filter(([name]) => !isSetForAJob(name) && name !== "TRIALBOOK_TOKEN"),
  );
  const errands = join(searchDir(config.runsDir, search), "slurm");

  async function withdraw(dir: string): Promise<void> {
    const sent = readRecord(errandFile(dir, "job")) as Submitted | undefined;
    if (sent && !readRecord(errandFile(dir, "answer"))) await cancelJobs([sent.job], sent.cluster, env, false);
    removeAll(dir);
  }

  async function send(step: Errand["step"], asked: EvaluationRequest): Promise<unknown> {
    const { supervisor: _supervisor, signal: _signal, onWait: _onWait, ...request } = asked;
    const dir = join(errands, crypto.randomUUID());
    mkdirSync(dir, { recursive: true });
    try {
      const errand: Errand = { root: config.root, search, sandbox: subject.isConfined, step, request };
      writeRecord(errandFile(dir, "order"), errand);
      const flags = ["--requeue", ...resourceFlags(settings), "--array=0-0"];
      const sent = await submitJob({ name: search.search_id, dir, flags, command: ["search", "errand", dir] }, env);
      writeRecord(errandFile(dir, "job"), sent);
      const answer = await awaitAnswer(dir, sent, asked);
      if (typeof answer !== "string") {
        if ("result" in answer) return subject.secrets.maskJson(answer.result as Json);
        throw new TrialbookError(answer.error.code, answer.error.message, answer.error.hint);
      }
      if (OVER_A_LIMIT[answer]) return unscored(step, asked, OVER_A_LIMIT[answer]);
      throw new CommandFailure(
        `Slurm's job ${sent.job} ended as ${answer} with no result`,
        subject.secrets.mask(excerpt(join(dir, `${sent.job}_0.out`), "end", 2000)),
        "The nodes need the project and this executable at the same paths.",
      );
    } finally {
      await withdraw(dir);
    }
  }

  // An engine that was killed has left its jobs.
  for (const name of listFolder(errands)) await withdraw(join(errands, name));
  return {
    ...subject,
    evaluate: (request) => send("evaluate", request) as Promise<Evaluation>,
    test: async (request) => (subject.hasTests ? (send("test", request) as Promise<UnitTestsResult>) : null),
  };
}
