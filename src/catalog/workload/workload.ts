// workload.yaml: how an experiment is run, frozen.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Goal } from "../../stats/summary";
import { TrialbookError, unlessDamaged } from "../../system/errors";
import type { SpelledObject } from "../../system/formats/floats";
import { YamlFile } from "../../system/formats/yaml";
import { parseDuration } from "../../text/duration";
import { relativePath } from "../experiments/ids";
import { declaredFloats } from "./number-types";
import { checkDeclarations, declarationSchema, EXTRA_PARAMS, inLongForm, type ParamSpec } from "./param-specs";
import { PATTERN_HINT, patternFlaw } from "./patterns";

/** The file with its defaults filled in. A batch's record keeps it as it is here. */
export interface Workload {
  params: ParamSpec[];
  results: Record<string, Goal>;
  args?: "flags" | "hydra";
  seed_flag?: string;
  sources: string[];
  inputs: string[];
  links: Record<string, string>;
  ignore: string[];
  /** Globs, from the working folder. */
  artifacts?: string[];
  env: string[];
  env_file?: string;
  secrets: string[];
  timeout_s?: number;
  grace_s: number;
  capture?: { patterns?: string[]; mlflow?: true | { split: true }; tensorboard?: true; wandb?: true; auto?: true };
}

export type CaptureRequest = NonNullable<z.infer<typeof workloadSchema>["capture"]>;

/** With nothing that is empty or off, since it is part of a source's identity. */
export function captureOf({ patterns, mlflow, tensorboard, wandb, auto }: CaptureRequest): Workload["capture"] {
  const capture: Workload["capture"] = {
    ...(patterns && patterns.length > 0 && { patterns }),
    ...(mlflow && { mlflow: mlflow !== true && mlflow.split ? { split: true } : true }),
    ...(tensorboard && { tensorboard }),
    ...(wandb && { wandb }),
    ...(auto && { auto }),
  };
  return Object.keys(capture).length > 0 ? capture : undefined;
}

const DEFAULT_GRACE_S = 10;

/** What a plain experiment runs under. */
export const PLAIN_WORKLOAD: Workload = {
  params: [],
  results: {},
  sources: [],
  inputs: [],
  links: {},
  ignore: [],
  env: [],
  secrets: [],
  grace_s: DEFAULT_GRACE_S,
};

const duration = z.unknown().transform((value, context) => {
  const seconds = typeof value === "string" || typeof value === "number" ? parseDuration(value) : undefined;
  const params = { hint: "Write it as 90s, 15m or 1h30m." };
  if (seconds === undefined) context.addIssue({ code: "custom", message: `"${value}" is not a duration`, params });
  return seconds ?? 0;
});

/** `./src/` is `src`. */
const projectPath = z
  .string()
  .transform((path) => path.replace(/^(\.\/)+/, "").replace(/(?<=.)\/+$/, ""))
  .pipe(relativePath);

const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "expected a variable's name, such as OPENAI_API_KEY");
const variablePattern = z.string().regex(/^[\w*]+$/, "expected a variable's name or a pattern, such as HF_*");
const goal = z.preprocess((value) => (typeof value === "string" ? value.toLowerCase() : value), z.enum(["min", "max"]));

const pattern = z.string().superRefine((text, context) => {
  const message = patternFlaw(text);
  if (message) context.addIssue({ code: "custom", message, params: { hint: PATTERN_HINT } });
});

// A key with nothing after it, as when its entries are commented out, is the same as no key.
const workloadSchema = z.strictObject({
  params: z.record(z.string(), declarationSchema).nullish(),
  extra_params: z.boolean().nullish(),
  results: z.record(z.string(), goal).nullish(),
  args: z.enum(["flags", "hydra"]).nullish(),
  seed_flag: z.string().min(1).nullish(),
  sources: z.array(projectPath).nullish(),
  inputs: z.array(projectPath).nullish(),
  links: z.record(z.string(), z.union([z.string(), z.number()], "expected a label, such as v3")).nullish(),
  ignore: z.array(z.string()).nullish(),
  artifacts: z.array(projectPath).nullish(),
  env: z.array(variablePattern).nullish(),
  env_file: projectPath.nullish(),
  secrets: z.array(variableName).nullish(),
  timeout: duration.refine((seconds) => seconds > 0, "must be above zero").nullish(),
  grace: duration.nullish(),
  capture: z
    .strictObject({
      patterns: z.array(pattern).nullish(),
      auto: z.boolean().nullish(),
      tensorboard: z.boolean().nullish(),
      wandb: z.boolean().nullish(),
      mlflow: z
        .boolean()
        .or(z.strictObject({ split: z.boolean() }))
        .nullish(),
    })
    .nullish(),
});

/** Undefined for a plain experiment, which has no such file. */
export function readWorkload(experimentDir: string): Workload | undefined {
  const path = join(experimentDir, "workload.yaml");
  if (!existsSync(path)) {
    if (!existsSync(join(experimentDir, "workload.yml"))) return undefined;
    throw new TrialbookError("invalid", `${experimentDir} has a workload.yml`, "Rename it to workload.yaml.");
  }
  const file = new YamlFile(path);
  const given = file.read(workloadSchema);
  const links = Object.entries(given.links ?? {}).map(([key, label]) => {
    const link = projectPath.safeParse(key);
    if (link.success) return [link.data, String(label)];
    throw file.error(
      ["links", key],
      `links: ${link.error.issues[0]?.message}`,
      "Write a path from the project's root.",
    );
  });
  const written = (file.spelled() as { params?: SpelledObject } | null)?.params ?? {};
  const params = checkDeclarations(file, given.params ?? {}).map((spec) => {
    const floats = declaredFloats(spec.name, inLongForm(written[spec.name]));
    return floats.length > 0 ? { ...spec, floats } : spec;
  });
  return {
    params: given.extra_params ? [...params, EXTRA_PARAMS] : params,
    results: given.results ?? {},
    args: given.args ?? undefined,
    seed_flag: given.seed_flag ?? undefined,
    sources: given.sources ?? [],
    inputs: given.inputs ?? [],
    links: Object.fromEntries(links),
    ignore: given.ignore ?? [],
    artifacts: given.artifacts ?? undefined,
    env: given.env ?? [],
    env_file: given.env_file ?? undefined,
    secrets: given.secrets ?? [],
    timeout_s: given.timeout ?? undefined,
    grace_s: given.grace ?? DEFAULT_GRACE_S,
    capture: captureOf(given.capture ?? {}),
  };
}

/** The deciding one first, which a run's record does not tell: it has them in alphabetical order. None if the file cannot be read. */
export function declaredResults(experimentDir: string | undefined): Record<string, Goal> {
  return (experimentDir && unlessDamaged(() => readWorkload(experimentDir))?.results) || {};
}
