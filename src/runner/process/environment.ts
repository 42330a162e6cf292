// The variables that a workload gets.
import { paramVariable } from "../../catalog/workload/param-specs";
import type { Workload } from "../../catalog/workload/workload";
import { TrialbookError } from "../../system/errors";
import { type SpelledObject, WholeFloat } from "../../system/formats/floats";
import { toText } from "../../system/formats/json";
import type { Env } from "../../system/places";
import { looksSecret } from "../../system/secrets";

/** What a frozen run gets without asking. PYTHONPATH is not here: it would bring in code that is not frozen. */
const SYSTEM_BASICS = `
  PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ XDG_* LANG LANGUAGE LC_* LD_LIBRARY_PATH
  HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
  SSL_CERT_FILE SSL_CERT_DIR *_CA_BUNDLE NODE_EXTRA_CA_CERTS
  VIRTUAL_ENV PYENV_* PYTHONUNBUFFERED CONDA_* MAMBA_* UV_* CUDA_* NVIDIA_* NCCL_* SLURM_*`
  .trim()
  .split(/\s+/);

/** Our token; the switch that would turn $TRIALBOOK into Bun; and the params of a run that started this one. */
const NEVER_PASSED = /^(TRIALBOOK_TOKEN|BUN_BE_BUN|TRIALBOOK_PARAM_.*)$/;

/** Linux refuses to start a program with one variable over 128 KiB. */
const MAX_VARIABLE_BYTES = 100_000;

function matcher(patterns: readonly string[]): RegExp {
  return new RegExp(`^(${patterns.map((pattern) => pattern.replaceAll("*", ".*")).join("|")})$`);
}

export function checkSecretsAreSet(workload: Workload, env: Env): void {
  const missing = workload.secrets.find((name) => !env[name]);
  if (missing) {
    const message = `workload.yaml lists ${missing} under secrets, but it is not set`;
    throw new TrialbookError("invalid", message, `Run: export ${missing}=...`);
  }
}

/** The caller's whole environment for a plain run; for a frozen one, only the basics and what it asks for. */
export function baseEnvironment(workload: Workload, frozen: boolean, env: Env): Env {
  const basic = matcher(SYSTEM_BASICS);
  const asked = matcher([...workload.env, ...workload.secrets]);
  const passes = (name: string): boolean => !frozen || asked.test(name) || (basic.test(name) && !looksSecret(name));
  const passed = Object.entries(env).filter(([name]) => passes(name) && !NEVER_PASSED.test(name));
  return { PYTHONUNBUFFERED: "1", ...Object.fromEntries(passed) };
}

/** What to say when a workload fails without the caller's PYTHONPATH, since Python's own error names no cause. */
export function withheldPathHint(callers: Env, passed: Env): string | undefined {
  if (!callers.PYTHONPATH || passed.PYTHONPATH) return undefined;
  return "your PYTHONPATH was not passed on. If an import failed, add to workload.yaml: env: [PYTHONPATH]";
}

/** A variable for each scalar param that fits in one. */
export function paramVariables(params: SpelledObject): Env {
  const scalars = Object.entries(params).filter(
    ([, value]) => value === null || typeof value !== "object" || value instanceof WholeFloat,
  );
  const variables = scalars.map(([name, value]) => [paramVariable(name), toText(value)] as const);
  return Object.fromEntries(variables.filter(([, text]) => Buffer.byteLength(text) <= MAX_VARIABLE_BYTES));
}
