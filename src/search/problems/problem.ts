// A problem as its folder declares it. Reading one checks everything that can be checked without running it.
import { accessSync, constants, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import * as z from "zod";
import { suggest } from "../../system/errors";
import { isInside } from "../../system/files";
import { YamlFile, type YamlPath } from "../../system/formats/yaml";
import { parseDuration } from "../../text/duration";
import { INTERPRETERS, PLACEHOLDERS, RESERVED_NAMES } from "./contract";

export const PROBLEM_FILE = "problem.yaml";
export const PROBLEM_ID = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,99}$/u;

/** Commands still hold their `{placeholders}`. */
export type Scorer =
  | { form: "verifier"; verifier: string }
  | { form: "two-step"; run: string[]; score: string[]; private: string[]; holdoutInputs: string[] };

/** Every path is absolute. */
export interface Problem {
  id: string;
  dir: string;
  metric: string;
  higherIsBetter: boolean;
  /** The text of description.md. */
  description: string;
  /** The text of contract.md. */
  contract: string | null;
  /** The name of the file that a candidate delivers. */
  solution: string;
  scoring: Scorer;
  timeLimitS: number | null;
  holdout: boolean;
  /** A known score, or a solution to evaluate, with the params.json that lies beside it. */
  baseline: { score: number } | { file: string; params: string | null } | null;
  /** By the name that each takes in the baseline's folder. */
  baselineFiles: Record<string, string>;
  outputArtifacts: string[];
  chartBaselines: Record<string, number>;
  dataDir: string;
  requirements: string | null;
  unitTests: { root: string; command: string[] } | null;
  timeBudgetS: number | null;
  allowInternet: boolean;
  /** Keys that mean nothing to us. They are ignored, as hillclimb ignores them. */
  warnings: string[];
}

const hinted = (message: string, hint: string) => ({ message, params: { hint } });
const text = z.string().trim().min(1, "it is empty");
const fileName = text.refine(
  (name) => !/[/\0]|^\.\.?$/.test(name) && !RESERVED_NAMES.includes(name),
  hinted("this must be a bare file name of its own", `Use no folder, and none of: ${RESERVED_NAMES.join(", ")}.`),
);
const argv = z.array(z.union([z.string(), z.number().transform(String)])).min(1, "it is empty");
const program = z.union([text, argv], "give a file's name, or a command as a list");
const list = <T>(item: z.ZodType<T>) => z.preprocess((one) => (typeof one === "string" ? [one] : one), z.array(item));
const seconds = z
  .union([z.number(), z.string()], "give seconds, or a time such as 10m")
  .transform((given) => parseDuration(given) ?? 0)
  .refine((value) => value > 0, hinted("this is not a length of time", "Give seconds, or a time such as 10m."));

const schema = z.looseObject({
  problem_id: text.nullish(),
  metric: text,
  higher_is_better: z.boolean().nullish(),
  lower_is_better: z.boolean().nullish(),
  description: text.nullish(),
  contract: text.nullish(),
  solution: fileName.nullish(),
  verifier: text.nullish(),
  score: program.nullish(),
  run: program.nullish(),
  private: list(text).nullish(),
  holdout_inputs: list(text).nullish(),
  time_limit_s: seconds.nullish(),
  holdout: z.boolean().nullish(),
  baseline: z.union([z.number(), text], "give a score, or a solution's file name").nullish(),
  baseline_files: z.record(fileName, text).nullish(),
  output_artifacts: list(fileName).nullish(),
  chart_baselines: z.record(z.string(), z.number()).nullish(),
  data_dir: text.nullish(),
  requirements: text.nullish(),
  unit_tests: z.strictObject({ root: text, command: argv }).nullish(),
  time_budget_s: seconds.nullish(),
  allow_internet_during_solution: z.boolean().nullish(),
  allow_network: z.boolean().nullish(),
  solution_kind: z.literal("program").nullish(),
});
type Declared = z.infer<typeof schema>;

const KEYS = Object.keys(schema.shape);
/** For hillclimb's prompts and terminal views. */
const UNUSED_KEYS = ["interface", "plot", "fingerprint", "landscape", "surface_metrics"];

/** Resolves the paths and commands that problem.yaml names, and blames the right line. */
class Folder {
  constructor(
    readonly dir: string,
    readonly yaml: YamlFile,
  ) {}

  optional(name: string): string | null {
    return statSync(join(this.dir, name), { throwIfNoEntry: false }) ? join(this.dir, name) : null;
  }

  path(at: YamlPath, name: string, kind: "file" | "folder" | "path"): string {
    const path = resolve(this.dir, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && (kind === "path" || stats.isDirectory() === (kind === "folder"))) return path;
    const key = at.join(".");
    throw this.yaml.error(at, `${key}: there is no ${kind} ${path}`, `Create it, or set ${key} to one that exists.`);
  }

  text(key: string, name: string): string {
    return new TextDecoder().decode(readFileSync(this.path([key], name, "file")));
  }

  interpreter(key: string, name: string): string[] {
    const found = INTERPRETERS[extname(name)];
    if (found) return found;
    const hint = `Write ${key} as a list, such as [ruby, ${key === "run" ? '"{solution}"' : `problem/${name}`}].`;
    throw this.yaml.error([key], `${key}: it is not known how to start ${name}`, hint);
  }

  command(at: YamlPath, given: string | string[]): string[] {
    if (typeof given === "string") return [...this.interpreter(String(at[0]), given), this.path(at, given, "file")];
    const unknown = given.map((word) => /^\{\w+\}$/.exec(word)?.[0]).find((w) => w && !PLACEHOLDERS.includes(w));
    if (unknown) throw this.yaml.error(at, `${at.join(".")}: ${unknown} is unknown`, suggest(unknown, PLACEHOLDERS));
    return given;
  }
}

function scoringOf(folder: Folder, declared: Declared, solution: string): Scorer {
  const { yaml } = folder;
  if (declared.score) {
    if (declared.verifier) throw yaml.error(["verifier"], "both verifier and score are set", "Keep one of them.");
    const paths = (key: "private" | "holdout_inputs"): string[] =>
      (declared[key] ?? []).map((name) => folder.path([key], name, "path"));
    return {
      form: "two-step",
      run: declared.run
        ? folder.command(["run"], declared.run)
        : [...folder.interpreter("run", solution), "{solution}"],
      score: folder.command(["score"], declared.score),
      private: paths("private"),
      holdoutInputs: paths("holdout_inputs"),
    };
  }
  for (const key of ["run", "private", "holdout_inputs"] as const) {
    if (declared[key]?.length)
      throw yaml.error([key], `${key} needs score`, `Add \`score: score.py\`, or remove ${key}.`);
  }
  const verifier = folder.path(["verifier"], declared.verifier ?? "verifier.sh", "file");
  try {
    accessSync(verifier, constants.X_OK);
  } catch {
    throw yaml.error(["verifier"], `verifier: ${verifier} is not executable`, `Run: chmod +x ${verifier}`);
  }
  if (/^#!.*\r/.test(readFileSync(verifier).toString("latin1", 0, 200))) {
    throw yaml.error(["verifier"], `verifier: ${verifier} has Windows line ends`, "Save it with LF line ends.");
  }
  return { form: "verifier", verifier };
}

function directionOf(yaml: YamlFile, { higher_is_better: higher, lower_is_better: lower }: Declared): boolean {
  if (higher != null && higher === lower) {
    throw yaml.error(["lower_is_better"], "higher_is_better and lower_is_better disagree", "Keep higher_is_better.");
  }
  if (higher == null && lower == null) throw yaml.error([], "higher_is_better is missing", "Add it, as true or false.");
  return higher ?? !lower;
}

function baselineOf(folder: Folder, given: Declared["baseline"]): Problem["baseline"] {
  if (given == null) return null;
  if (typeof given === "number") return { score: given };
  return { file: folder.path(["baseline"], given, "file"), params: folder.optional(join(given, "..", "params.json")) };
}

export function readProblem(given: string): Problem {
  // A path such as ../data must lead where the system would take it, also from behind a link.
  const dir = realpathSync(given);
  const yaml = new YamlFile(join(dir, PROBLEM_FILE));
  const declared = yaml.read(schema);
  if ("kind" in declared) throw yaml.error(["kind"], "kind is not a key of a problem", "Remove it.");
  const folder = new Folder(dir, yaml);
  const id = declared.problem_id ?? basename(given);
  if (!PROBLEM_ID.test(id)) {
    const hint = "Set problem_id to at most 100 letters, digits, dots, hyphens and underscores.";
    throw yaml.error(["problem_id"], `"${id}" cannot be a problem's id`, hint);
  }
  const solution = declared.solution ?? "solution.py";
  const scoring = scoringOf(folder, declared, solution);
  const dataDir = declared.data_dir ? folder.path(["data_dir"], declared.data_dir, "folder") : folder.optional("data");
  if (scoring.form === "two-step" && scoring.private.some((path) => isInside(path, dataDir ?? dir))) {
    throw yaml.error(["private"], "private hides all of the problem's data", "Name only what solutions must not read.");
  }
  const contract = declared.contract ?? folder.optional("contract.md");
  const tests = declared.unit_tests;
  return {
    id,
    dir,
    metric: declared.metric,
    higherIsBetter: directionOf(yaml, declared),
    description: folder.text("description", declared.description ?? "description.md"),
    contract: contract && folder.text("contract", contract),
    solution,
    scoring,
    timeLimitS: declared.time_limit_s ?? null,
    holdout: declared.holdout ?? false,
    baseline: baselineOf(folder, declared.baseline),
    baselineFiles: Object.fromEntries(
      Object.entries(declared.baseline_files ?? {}).map(([name, source]) => [
        name,
        folder.path(["baseline_files", name], source, "file"),
      ]),
    ),
    outputArtifacts: declared.output_artifacts ?? ["submission.csv"],
    chartBaselines: declared.chart_baselines ?? {},
    dataDir: dataDir ?? dir,
    requirements: declared.requirements ? folder.path(["requirements"], declared.requirements, "file") : null,
    unitTests: tests
      ? {
          root: folder.path(["unit_tests", "root"], tests.root, "folder"),
          command: folder.command(["unit_tests", "command"], tests.command),
        }
      : null,
    timeBudgetS: declared.time_budget_s ?? null,
    allowInternet: declared.allow_internet_during_solution ?? declared.allow_network ?? false,
    warnings: Object.keys(declared)
      .filter((key) => !KEYS.includes(key) && !UNUSED_KEYS.includes(key))
      .map((key) => `${yaml.error([key], `unknown key "${key}" is ignored`, null).message}. ${suggest(key, KEYS)}`),
  };
}

/** The first paragraph of the description, on one line. */
export function summaryOf({ description }: Problem): string {
  const paragraph = description.split(/\r?\n\s*\n/).find((block) => block.trim() && !block.trim().startsWith("#"));
  return (paragraph ?? "").trim().replace(/\s+/g, " ");
}
