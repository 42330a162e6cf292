// A stand-in for MLflow's client. The real ones are in interop/mlflow.
import { expect } from "bun:test";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { Sandbox, waitingFor } from "./sandbox";
import { until } from "./until";

const SCRIPT = `echo "$MLFLOW_TRACKING_URI" > "$TRIALBOOK_PROJECT_DIR/address"; echo ready; ${waitingFor("done")}`;

/** Starts a run that waits, and speaks to its runner in the workload's place. */
export async function tracking(box = new Sandbox(), args: string[] = [], setting = "true") {
  box.experiment(
    "e",
    `${SCRIPT}; cd "$TRIALBOOK_PROJECT_DIR"; code=$(cat done); rm done address; exit $code`,
    `capture: {mlflow: ${setting}}`,
  );
  const runner = box.start(["run", "e", ...args]);
  const address = await until(
    () => runner.output.stdout.includes("ready") || runner.output.stderr.includes("ready"),
  ).then(() => readFileSync(join(box.project, "address"), "utf8").trim());
  const run = box.stored().at(-1);
  const call = async (path: string, body?: unknown) => {
    const init =
      body === undefined ? {} : { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) };
    const response = await fetch(`${address}/api/2.0/mlflow/${path}`, init);
    return { status: response.status, ...(await response.json()) };
  };
  const create = async (fields = {}) => (await call("runs/create", fields)).run.info.run_id;
  const file = (path: string, init?: RequestInit) =>
    fetch(`${address}/api/2.0/mlflow-artifacts/artifacts${path}`, init);
  const end = async (code = 0) => {
    box.write({ code: String(code) });
    renameSync(join(box.project, "code"), join(box.project, "done"));
    expect((await runner.done).code).toBe(code);
    return run.record();
  };
  return { box, address, run, call, create, file, end };
}
