// The variables that a workload gets.

import { basename } from "node:path";
import { paramVariable } from "../../catalog/workload/param-specs";
import { TrialbookError } from "../../system/errors";
import { type SpelledObject, WholeFloat } from "../../system/formats/floats";
import { toText } from "../../system/formats/json";
import type { Env } from "../../system/places";
import { looksSecret } from "../../system/secrets";
import { listed } from "../../text/format";
import { fileVariables, nearbyEnvFiles, type Placed } from "./env-file";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Settings that can change a result, and so are in a run's fingerprint. */
const NUMERIC_SETTINGS = words(`
  *_NUM_THREADS VECLIB_MAXIMUM_THREADS NUMEXPR_MAX_THREADS OMP_* MKL_* KMP_* GOMP_* OPENBLAS_* TOKENIZERS_PARALLELISM
  CUBLAS_* CUDNN_* NVIDIA_TF32_OVERRIDE TORCH_ALLOW_TF32_* TORCH_CUDNN_* PYTORCH_ENABLE_MPS_FALLBACK HSA_OVERRIDE_GFX_VERSION
  XLA_FLAGS JAX_PLATFORM* JAX_ENABLE_X64 JAX_DEFAULT_* TF_DETERMINISTIC_OPS TF_CUDNN_* TF_ENABLE_ONEDNN_OPTS TF_XLA_FLAGS
  KERAS_BACKEND PYTHONHASHSEED PYTHONOPTIMIZE LOADEDMODULES`);

/** What a frozen run gets without asking. PYTHONPATH is not here: it would bring in code that is not frozen. */
const SYSTEM_BASICS = words(`
  PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ XDG_* LANG LANGUAGE LC_* LD_LIBRARY_PATH DYLD_*LIBRARY_PATH
  HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
  SSL_CERT_FILE SSL_CERT_DIR *_CA_BUNDLE NODE_EXTRA_CA_CERTS
  VIRTUAL_ENV PYENV_* PYTHONUNBUFFERED PYTHONNOUSERSITE PYTHONUSERBASE PYTHONUTF8 PYTHONIOENCODING CONDA_* MAMBA_* UV_* SLURM_*
  CUDA_* NVIDIA_* NCCL_* GLOO_* *_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ROCM_* HIP_* HSA_* MIOPEN_* ZE_* ONEAPI_* TPU_* PJRT_*
  TORCH_* TORCHINDUCTOR_* PYTORCH_* TRITON_* XLA_* JAX_* TF_FORCE_GPU_ALLOW_GROWTH TF_CPP_* MPLBACKEND MPLCONFIGDIR
  *_CACHE *_CACHE_DIR HF_HOME HF_ENDPOINT HF_HUB_* KERAS_HOME SENTENCE_TRANSFORMERS_HOME NLTK_DATA TFDS_DATA_DIR SCIKIT_LEARN_DATA
  *_OFFLINE WANDB_MODE WANDB_DISABLED WANDB_*DIR WANDB_BASE_URL COMET_MODE NEPTUNE_MODE CLEARML_OFFLINE_MODE DO_NOT_TRACK
  MODULE* LMOD_* __LMOD_* __MODULES_* _LMFILES_ _ModuleTable* BASH_FUNC_module%% BASH_FUNC__module_raw%% BASH_FUNC_ml%% EBROOT*
  CC CXX FC CPATH LIBRARY_PATH PKG_CONFIG_PATH JAVA_HOME`).concat(NUMERIC_SETTINGS);

/** Our token; the switch that would turn $TRIALBOOK into Bun; and the params of a run that started this one. */
const NEVER_PASSED = /^(TRIALBOOK_TOKEN|BUN_BE_BUN|TRIALBOOK_PARAM_.*)$/;

/** Linux refuses to start a program with one variable over 128 KiB. */
const MAX_VARIABLE_BYTES = 100_000;

function matcher(patterns: readonly string[]): RegExp {
  return new RegExp(`^(${patterns.map((pattern) => pattern.replaceAll("*", ".*")).join("|")})$`);
}

export function checkSecretsAreSet(placed: Placed, env: Env): void {
  const set = { ...env, ...fileVariables(placed, env) };
  const missing = placed.workload.secrets.find((name) => !set[name]);
  if (missing) {
    const message = `workload.yaml lists ${missing} under secrets, but it is not set`;
    throw new TrialbookError("invalid", message, `Run: export ${missing}=...`);
  }
}

/** The caller's whole environment for a plain run; for a frozen one, only the basics and what it asks for. */
export function baseEnvironment(placed: Placed, frozen: boolean, env: Env): Env {
  const basic = matcher(SYSTEM_BASICS);
  const asked = matcher([...placed.workload.env, ...placed.workload.secrets]);
  const passes = (name: string): boolean => !frozen || asked.test(name) || (basic.test(name) && !looksSecret(name));
  const passed = [
    ...Object.entries(env).filter(([name]) => passes(name)),
    ...Object.entries(fileVariables(placed, env)),
  ];
  return { PYTHONUNBUFFERED: "1", ...Object.fromEntries(passed.filter(([name]) => !NEVER_PASSED.test(name))) };
}

/** Of what a workload gets. */
export function numericSettings(env: Env): Env {
  const numeric = matcher(NUMERIC_SETTINGS);
  return Object.fromEntries(Object.entries(env).filter(([name]) => numeric.test(name) && !looksSecret(name)));
}

/** The shell's own, ours, and one that run.sh adds to as a matter of course. */
const NEVER_MISSED = /^(_|PWD|OLDPWD|SHLVL|HOSTNAME|PS\d|PYTHONPATH|(ADB_|TRIALBOOK|BUN_BE_BUN).*)$/;
const VARIABLE_READ = /(?:environ(?:\.get\(|\[)|[gG]etenv\()\s*["'](\w+)|(?:process\.env\.|oc\.env:)(\w+)/g;

/** The variables that a file of code or settings reads, as far as its text shows. */
export function variablesRead(path: string, text: string): string[] {
  const read = [...text.matchAll(VARIABLE_READ)].map(([, quoted, bare]) => quoted ?? bare ?? "");
  if (!path.endsWith(".sh")) return read;
  const code = text.replace(/^\s*#.*/gm, "");
  const own = new Set(code.match(/\b\w+(?==(?!"?\$\{))/g));
  return [...read, ...(code.match(/(?<=\$\{?)[A-Z]\w*/g) ?? []).filter((name) => !own.has(name))];
}

function withheld(names: Iterable<string>, set: Env, passed: Env): string[] {
  return [...new Set(names)].filter((name) => set[name] && passed[name] === undefined && !NEVER_MISSED.test(name));
}

function howToPass(names: string[]): string {
  const { secrets, env } = Object.groupBy(names, (name) => (looksSecret(name) ? "secrets" : "env"));
  const keys = Object.entries({ env, secrets }).flatMap(([key, own]) => (own ? `${key}: [${own.join(", ")}]` : []));
  return `add to workload.yaml: ${keys.join(" and ")}`;
}

/** A script that has a default for such a variable would go on without a word. */
export function withheldWarnings(placed: Placed, read: Iterable<string>, callers: Env): string[] {
  const names = withheld(read, callers, baseEnvironment(placed, true, callers));
  if (names.length === 0) return [];
  return [
    `the code reads ${listed(names)}, which you have set and a frozen run does not get. To pass it, ${howToPass(names)}`,
  ];
}

/** What to say when a frozen workload has failed with these last words, since its own error names no cause. */
export function withheldHint(placed: Placed, callers: Env, passed: Env, lastWords = ""): string | undefined {
  const mentioned = lastWords.match(/\b[A-Z][A-Z0-9_]{2,}\b/g) ?? [];
  const isAboutFile = /\.env\b|api.?key/i.test(lastWords) && !placed.workload.env_file;
  for (const [path, set] of nearbyEnvFiles(placed)) {
    if (isAboutFile || withheld(mentioned, set, passed).length > 0)
      return `a frozen run does not see ${path}. Add to workload.yaml: env_file: ${basename(path)}`;
  }
  const names = withheld(mentioned, callers, passed);
  if (names.length > 0) return `your ${listed(names)} was not passed on. To pass it, ${howToPass(names)}`;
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
