import { join } from "node:path";
import type { Sandbox } from "../../test/support/sandbox";

export const python = process.env.INTEROP_LOGGERS_PYTHON as string;
export const script = (name: string) => join(import.meta.dir, "scripts", `${name}.py`);

/** Keeps the libraries from reporting to their makers. */
export const QUIET = { MLFLOW_DISABLE_TELEMETRY: "true", DO_NOT_TRACK: "true", WANDB_ERROR_REPORTING: "false" };

/** Gives the last line that it prints. */
export async function runPython(box: Sandbox, command: string[], env = {}) {
  const { code, stdout, stderr } = await box.spawn(command, { env: { ...QUIET, ...env } }).done;
  if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}:\n${stderr}`);
  return stdout.trimEnd().split("\n").at(-1);
}

/** A float from Python's `repr`. */
export const float = (text: string) => Number(text.replace("inf", "Infinity"));

/** By name, each point's step, value and time. */
export function seriesOf(run) {
  const metrics = run.envelopes().filter(({ event }) => event.type === "metric");
  const byName = Map.groupBy(metrics, ({ event }) => event.name);
  return Object.fromEntries(
    Array.from(byName, ([name, all]) => [
      name,
      all.map(({ ts, event }) => [event.step, Number(event.value), Date.parse(ts)]),
    ]),
  );
}
