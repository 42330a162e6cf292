// What a file's path says about it: that it is code, settings, or something that a run writes.
import { basename, dirname } from "node:path";

const CODE =
  /(\.(py[xi]?|pxd|ipynb|(ba|z)?sh|sbatch|slurm|[cm]?[jt]sx?|r|jl|lua|m|rs|go|java|scala|rb|pl|sql|stan|f90|cuh?|cc|[ch](pp)?)|(^|\/)(Make|Snake|Docker|Just)file)$/i;
const SETTINGS =
  /(\.(ya?ml|toml|json[c5]?|jsonnet|ini|cfg|conf|gin|j2|jinja2?|prompt)|(prompt|template).*\.(txt|md))$/i;

const OUTPUT_WORD =
  /(^|[^a-z])(o|out|outputs?|outfile|outdir|results?|metrics?|scores?|logs?|preds?|predictions?|reports?|history|summary|save|ckpt|checkpoints?)([^a-z]|$)/i;
const OUTPUT_FLAG = /(^|[^a-z])(o|out|outputs?|outfile|outdir|logs?|save)([^a-z]|$)/i;
const OUTPUT_FOLDER = /(^|\/)(out|outputs?|results?|runs?|logs?|checkpoints?|artifacts)([_-][^/]*)?(\/|$)/i;
const OUTPUT_TYPE = /\.(log|out|err|png|jpe?g|svg|pdf)$/i;
const SETTINGS_FOLDER = /(^|\/)(conf|cfg|configs?|prompts?|templates?)(\/|$)/i;

/** Made by other tools, with copies of code or settings of their own in them. */
export const TOOL_FOLDERS = [
  "wandb/*run*",
  "hillclimb/runs",
  ".vscode",
  ".claude",
  "mlruns",
  "mlartifacts",
  "lightning_logs",
  "multirun",
  ".hydra",
  "site-packages",
];

export const isCode = (path: string): boolean => CODE.test(path);
export const isSettings = (path: string): boolean =>
  SETTINGS.test(path) && !/(^|\/)(experiment|report)\.yaml$/.test(path);
export const inOutputFolder = (path: string): boolean => OUTPUT_FOLDER.test(dirname(path));
export const inSettingsFolder = (path: string): boolean => SETTINGS_FOLDER.test(dirname(path)) && !inOutputFolder(path);

/** One that says where to write. What `--checkpoint` or `--predictions` names may as well be read. */
export const isOutputFlag = (flag: string): boolean => OUTPUT_FLAG.test(flag);

/** By its name, its folder, or the flag that it follows. */
export function looksLikeOutput(path: string, flag = ""): boolean {
  if (OUTPUT_WORD.test(flag)) return true;
  if (/conf|cfg|param|prompt|data|input|train|test/i.test(flag) || inSettingsFolder(path)) return false;
  return OUTPUT_WORD.test(basename(path)) || OUTPUT_TYPE.test(path) || inOutputFolder(path);
}
