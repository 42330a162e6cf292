// Offers MLflow's tracking protocol to one workload, on a loopback address whose path only that workload is told.
import { randomBytes } from "node:crypto";
import { join as shellJoin } from "shlex";
import type { RunEnding } from "../../../runs/run/writer";
import { messageOf } from "../../../system/errors";
import { stringifyJson, tryParseObject } from "../../../system/formats/json";
import type { Env } from "../../../system/places";
import { plural } from "../../../text/format";
import type { Capture, CapturedRun, RunConclusion } from "../capture";
import { Artifacts } from "./artifacts";
import { calls } from "./calls";
import { MlflowError } from "./protocol";
import { Tracker } from "./tracker";

const HOST = "127.0.0.1";
const TRACKING = "/api/2.0/mlflow/";
const ARTIFACTS = "/api/2.0/mlflow-artifacts/artifacts";
/** MLflow's own limits on a batch come to less. */
const MAX_JSON_BYTES = 16_000_000;

export interface TrackingOptions {
  /** Whether each MLflow run also becomes a run of its own. */
  split: boolean;
  /** Whether the user said that the workload uses MLflow, so that silence is worth a warning. */
  expected: boolean;
}

const SILENT =
  "nothing was logged through MLflow. If the script calls set_tracking_uri, remove that or pass it os.environ['MLFLOW_TRACKING_URI']";
const FAILED_INSIDE =
  "one of its MLflow runs failed or was killed, and its metrics count since the script exited with 0. To fail the run, exit with another code";
/** What the client prints when it drops calls that were made with `synchronous=False`. It raises nothing. */
const DROPPED = /\bERROR mlflow\.utils\.async_logging\.\w+: (.+)/;
/** These were the script's last calls, made too near its exit, so an earlier value would pass for its result. */
const DROPPED_AT_EXIT = /^Failed to submit batch/;
const LOST_LAST =
  "MLflow's client dropped the last values that the script logged. End the script with mlflow.flush_async_logging()";

export class TrackingServer implements Capture {
  private readonly secret = randomBytes(16).toString("hex");
  private readonly tracker: Tracker;
  private readonly artifacts: Artifacts;
  private readonly server: Bun.Server<undefined>;
  private readonly unsupported = new Set<string>();
  private readonly answering = new Set<Promise<Response>>();
  /** The client's first complaint. */
  private dropped: string | undefined;
  private lostLast = false;

  constructor(
    private readonly run: CapturedRun,
    private readonly options: TrackingOptions,
  ) {
    this.tracker = new Tracker(run, options.split);
    this.artifacts = new Artifacts(run.runDir, this.tracker);
    this.server = Bun.serve({
      hostname: HOST,
      port: 0,
      development: false,
      idleTimeout: 0,
      maxRequestBodySize: Number.MAX_SAFE_INTEGER,
      fetch: (request) => {
        const answer = this.answer(request).finally(() => this.answering.delete(answer));
        this.answering.add(answer);
        return answer;
      },
    });
  }

  /** What to change in the workload's environment `env` so that the client comes here, and not by way of a proxy. */
  variables(env: Env): Env {
    const direct = (hosts: string | undefined): string => (hosts === "*" ? hosts : hosts ? `${hosts},${HOST}` : HOST);
    return {
      MLFLOW_TRACKING_URI: `http://${HOST}:${this.server.port}/${this.secret}`,
      MLFLOW_RUN_ID: undefined,
      MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT: "true",
      no_proxy: direct(env.no_proxy ?? env.NO_PROXY),
      NO_PROXY: direct(env.NO_PROXY ?? env.no_proxy),
    };
  }

  eventsIn(line: string): [] {
    const complaint = DROPPED.exec(line)?.[1];
    this.dropped ??= complaint;
    this.lostLast ||= DROPPED_AT_EXIT.test(complaint ?? "");
    return [];
  }

  poll(): void {
    this.tracker.poll();
  }

  /** Nothing is recorded once this resolves. */
  async close(): Promise<void> {
    await this.server.stop(true);
    await Promise.all(this.answering);
  }

  async conclude(ending: RunConclusion): Promise<Partial<RunEnding>> {
    const { tracker, run, options } = this;
    tracker.settle();
    for (const warning of [...tracker.sections.warnings(), ...tracker.stepWarnings()]) run.warn(warning);
    if (options.expected && tracker.runs.size === 0 && ending.phase === "completed") run.warn(SILENT);
    if (this.dropped) run.warn(`MLflow's client lost some of what the script logged: ${this.dropped.slice(0, 300)}`);
    const failure: Partial<RunEnding> =
      this.lostLast && ending.phase === "completed" ? { phase: "failed", reason: LOST_LAST } : {};
    const hasFailed = tracker.runs.values().some(({ info }) => ["FAILED", "KILLED"].includes(info.status));
    if (hasFailed && !options.split && ending.phase === "completed") run.warn(FAILED_INSIDE);
    if (!options.split) return failure;
    const count = await (await import("./split")).splitRuns(tracker, { ...ending, ...failure });
    const next = shellJoin(["trialbook", "compare", run.facts.experiment]);
    run.notice(`MLflow's runs became ${plural(count, "run")} of their own. To compare them: ${next}`);
    return { ...failure, split_into: count };
  }

  private async answer(request: Request): Promise<Response> {
    try {
      const reply = await this.route(request);
      if (reply instanceof Response) return reply;
      return new Response(reply ? stringifyJson(reply) : "{}", { headers: { "content-type": "application/json" } });
    } catch (error) {
      return (error instanceof MlflowError ? error : new MlflowError("BAD_REQUEST", messageOf(error))).response();
    }
  }

  private async route(request: Request): Promise<unknown> {
    const { method, headers, body } = request;
    const { pathname, searchParams } = new URL(request.url);
    const [, secret = "", path = ""] = /^\/(\w{32})(\/.*)$/.exec(pathname) ?? [];
    if (!secret || !crypto.timingSafeEqual(Buffer.from(secret), Buffer.from(this.secret))) {
      throw new MlflowError("PERMISSION_DENIED", "use the whole address in MLFLOW_TRACKING_URI");
    }
    if (path === ARTIFACTS && method === "GET") return this.artifacts.list(searchParams.get("path") ?? "");
    if (path.startsWith(`${ARTIFACTS}/`)) {
      const address = decodeURIComponent(path.slice(ARTIFACTS.length));
      if (method === "PUT") return this.artifacts.upload(address, body);
      if (method === "GET") return this.artifacts.download(address);
    }
    const model = /(?<=\/logged-models\/)m-\w+/.exec(path)?.[0];
    const name = `${method} ${(model ? path.replace(model, "ID") : path).replace(TRACKING, "")}`;
    const call = calls[name] ?? this.refuse(`${method} ${path}`);
    if (Number(headers.get("content-length")) > MAX_JSON_BYTES) {
      throw new MlflowError("INVALID_PARAMETER_VALUE", `a request may hold at most ${MAX_JSON_BYTES} bytes`);
    }
    const fields = method === "GET" ? Object.fromEntries(searchParams) : tryParseObject(await request.text());
    if (!fields) throw new MlflowError("INVALID_PARAMETER_VALUE", "the body is not a JSON object");
    return call(this.tracker, model ? { ...fields, model_id: model } : fields);
  }

  /** Also warns in the run, once for each call, since libraries often swallow such errors. */
  private refuse(call: string): never {
    const message = `Trialbook does not support the MLflow call ${call}`;
    if (!this.unsupported.has(call)) this.run.warn(message);
    this.unsupported.add(call);
    throw new MlflowError("ENDPOINT_NOT_FOUND", message);
  }
}
