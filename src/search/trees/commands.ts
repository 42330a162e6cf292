// Runs the command or the tests of a search on a tree, each time in a fresh copy.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ulid } from "ulid";
import type { TreeEdits } from "../../source/tree/copy";
import { ALPHA } from "../../stats/student";
import { removeAll } from "../../system/files";
import type { Env } from "../../system/places";
import type { JobOutcome } from "../../system/processes/supervisor";
import type { Secrets } from "../../system/secrets";
import { plural } from "../../text/format";
import { STDERR_LOG, STDOUT_LOG } from "../problems/contract";
import { type Evaluation, faultOf, succeeded, type UnitTestsResult } from "../problems/evaluate";
import { Transcript } from "../problems/transcript";
import { type EvaluationRequest, runJob } from "../problems/workspace";
import { timestamp } from "../records/records";
import type { TreeCopies } from "./copies";
import { Reported, type ReportedScore } from "./reported";
import type { SearchTree } from "./tree";

interface Finished {
  outcome: JobOutcome;
  facts: Omit<UnitTestsResult, "passed" | "stderr_tail">;
  stderrTail: string;
}

export class TreeCommands {
  constructor(
    private readonly tree: SearchTree,
    private readonly copies: TreeCopies,
    private readonly metric: string,
    private readonly env: Env,
    private readonly secrets: Secrets,
  ) {}

  private async run(
    script: string,
    edits: TreeEdits,
    request: EvaluationRequest,
    reported?: Reported,
  ): Promise<Finished> {
    const { experiment, network, folder } = this.tree.spec;
    const { supervisor, evalDir, seed } = request;
    using lent = await this.copies.lend(edits, supervisor);
    removeAll(evalDir);
    mkdirSync(evalDir, { recursive: true });
    // What a run keeps beside its workspace. It ends with the command, so no candidate is handed another's work.
    const own = `${lent.copy.dir}-run`;
    using cleanup = new DisposableStack();
    cleanup.defer(() => removeAll(own));
    mkdirSync(join(own, "checkpoint"), { recursive: true });
    const params = join(own, "params.json");
    writeFileSync(params, `${experiment?.params ?? "{}"}\n`);
    const env = lent.redirect({
      ...this.env,
      ...experiment?.variables,
      ...request.env,
      ADB_SEED: String(seed ?? 0),
      // By this the Python client knows to print its events, and not to record a run of its own.
      ADB_RUN_ID: ulid(),
      ADB_RUN_DIR: own,
      TRIALBOOK_PARAMS: params,
      TRIALBOOK_CHECKPOINT_DIR: join(own, "checkpoint"),
      ...(experiment && { TRIALBOOK_PROJECT_DIR: lent.seenAt, TRIALBOOK_EXPERIMENT_DIR: join(lent.seenAt, folder) }),
    });
    using stdout = new Transcript(join(evalDir, STDOUT_LOG), this.secrets);
    using stderr = new Transcript(join(evalDir, STDERR_LOG), this.secrets);
    const command = ["/bin/sh", "-c", script];
    const start = performance.now();
    const outcome = await runJob(request, {
      command: lent.confine?.(command, { write: [own] }, network) ?? command,
      cwd: lent.cwd,
      env,
      stdin: experiment ? { file: params } : undefined,
      onStdout(bytes) {
        stdout.push(bytes);
        reported?.output("stdout", bytes);
      },
      onStderr(bytes) {
        stderr.push(bytes);
        reported?.output("stderr", bytes);
      },
      timeoutMs: request.timeoutMs,
    });
    stdout.endLine();
    stderr.endLine();
    const facts = {
      returncode: outcome.exitCode,
      duration_s: Math.round(performance.now() - start) / 1000,
      cpu_s: outcome.cpuSeconds,
      timed_out: outcome.endedBy === "timeout",
      stdout_tail: stdout.tail,
    };
    return { outcome, facts, stderrTail: stderr.tail };
  }

  /** Why a score cannot be set beside the baseline's. */
  private flawOf({ count, instances }: ReportedScore, edits: TreeEdits): string | undefined {
    const { reports_once, instances: wanted = 0 } = this.tree.spec;
    if (reports_once && count > 1) return `reported ${this.metric} ${count} times, where the baseline reports it once`;
    // As in a gate, code must not win by losing its hard instances.
    if (edits.size === 0 || wanted - instances <= ALPHA * wanted) return undefined;
    return `gave a finite ${this.metric} for ${plural(instances, "instance")}, where the baseline does for ${wanted}`;
  }

  async measure(edits: TreeEdits, request: EvaluationRequest): Promise<Evaluation> {
    const { run, patterns } = this.tree.spec;
    const started_at = timestamp();
    const reported = new Reported(this.metric, patterns);
    const { outcome, facts, stderrTail } = await this.run(run, edits, request, reported);
    let found = succeeded(outcome) ? reported.score() : faultOf(outcome, request.timeoutMs);
    if (typeof found !== "string") found = this.flawOf(found, edits) ?? found;
    const result = typeof found === "string" ? undefined : found;
    return {
      failure: result ? null : this.secrets.mask(`the command ${found}`),
      stderrTail,
      reports: result?.count ?? 0,
      instances: result?.instances || undefined,
      replicate: {
        ...facts,
        stdout_tail: facts.stdout_tail.slice(-2000).toWellFormed(),
        seed: request.seed ?? null,
        submission_ok: result !== undefined,
        val_score: result?.score ?? null,
        report: null,
        metrics: this.secrets.maskJson(result?.others ?? {}),
        instance_scores: {},
        started_at,
        finished_at: timestamp(),
      },
    };
  }

  async test(edits: TreeEdits, request: EvaluationRequest): Promise<UnitTestsResult | null> {
    const { test } = this.tree.spec;
    if (test === null) return null;
    const { outcome, facts, stderrTail } = await this.run(test, edits, request);
    return { passed: succeeded(outcome), ...facts, stderr_tail: stderrTail };
  }
}
