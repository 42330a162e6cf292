// The names that a problem, a solution and the engine agree on.

export type Split = "validation" | "holdout";

export const RESULT_FILE = "eval_result.json";
export const PARAMS_FILE = "params.json";
export const STDOUT_LOG = "exec_stdout.log";
export const STDERR_LOG = "exec_stderr.log";

/** What an evaluation's folder holds of ours, and so no solution or artifact may be called. */
export const RESERVED_NAMES = ["problem", "data", PARAMS_FILE, STDOUT_LOG, STDERR_LOG];

/** The solutions that an ensemble combines, which travel with its own. */
export const ENSEMBLE_INPUT = /^candidate_\d+\.\w+$/;

export const PLACEHOLDERS = ["{python}", "{engine_python}", "{solution}", "{result}", "{tests}", "{trialbook}"];

/** Our executable as a runtime. Without the flags it would run a bunfig.toml that a solution left for the scorer. */
const BUN = ["env", "BUN_BE_BUN=1", "{trialbook}", "--no-env-file", "--no-install", "--config=/dev/null"];

/** How to start a file, by its extension. */
export const INTERPRETERS: Record<string, string[]> = { ".py": ["{python}"], ".ts": BUN, ".js": BUN, ".sh": ["sh"] };

/** No language takes this. It stands in for code, to see that the code is what runs. */
export const SPOILED = ")( trialbook broke this file on purpose, to check that it is used\n";
