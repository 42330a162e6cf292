// Which GPUs some work may use: those that were asked for, and never one outside what the caller was given.
import { TrialbookError } from "../errors";
import type { Env } from "../places";
import { type Gpu, gpuNamed, hasNvidiaSmi, listGpus } from "./nvidia";

export interface GpuSettings {
  /** As `--gpus` had it. It is worked out anew at each launch. */
  gpus_asked?: "auto" | string[];
  /** What that came to, as CUDA_VISIBLE_DEVICES names them. */
  gpus?: string[];
  gpus_per_run?: number;
  runs_per_gpu?: number;
}

/** On AMD's GPUs the second overrides the first. */
const DEVICE_LISTS = ["CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"];

/** The devices that the caller is held to. As in CUDA, the list ends at the first entry that names none. */
function presetOf(env: Env): { text: string; gpus: string[] } | undefined {
  const variable = DEVICE_LISTS.findLast((name) => env[name] !== undefined);
  if (!variable) return undefined;
  const entries = [...(env[variable] ?? "").split(",").map((entry) => entry.trim()), ""];
  const end = entries.findIndex((entry) => !/^(\d+|(GPU|MIG)-.+)$/.test(entry));
  return { text: `${variable}=${env[variable]}`, gpus: [...new Set(entries.slice(0, end))] };
}

/** None if nvidia-smi cannot say. */
export async function knownGpus(env: Env): Promise<Gpu[]> {
  return hasNvidiaSmi(env) ? listGpus(env).catch(() => []) : [];
}

async function allGpus(env: Env): Promise<string[]> {
  const hint = "Name the GPUs instead, as in --gpus 0,1.";
  if (!hasNvidiaSmi(env))
    throw new TrialbookError("not_found", "nvidia-smi, which finds the GPUs, is not on PATH", hint);
  const found = await listGpus(env);
  if (found.length === 0) throw new TrialbookError("not_found", "nvidia-smi lists no GPU", hint);
  return found.map(({ index }) => index);
}

async function namedGpus(asked: string[], env: Env, say: (line: string) => void): Promise<string[]> {
  const [preset, known] = [presetOf(env), await knownGpus(env)];
  const identity = (name: string): string => gpuNamed(known, name)?.uuid ?? name;
  if (new Set(asked.map(identity)).size < asked.length)
    throw new TrialbookError("usage", `--gpus ${asked} names one GPU twice`, "To share one, use --runs-per-gpu.");
  if (!preset) {
    const absent = asked.find((name) => known.length > 0 && !name.startsWith("MIG-") && !gpuNamed(known, name));
    if (!absent) return asked;
    const hint = `It lists ${known.map(({ index }) => index).join(", ")}.`;
    throw new TrialbookError("usage", `nvidia-smi knows no GPU ${absent}`, hint);
  }
  const isWhole = (found: (string | undefined)[]): found is string[] => !found.includes(undefined);
  const same = asked.map((name) => preset.gpus.find((own) => identity(own) === identity(name)));
  if (isWhole(same)) return same;
  // A program under that list numbers its devices from 0.
  const byPlace = asked.map((name) => preset.gpus[Number(name)]);
  if (!isWhole(byPlace))
    throw new TrialbookError("usage", `--gpus ${asked} is outside ${preset.text}`, "Use --gpus auto for that list.");
  say(`--gpus ${asked} counts within ${preset.text}, so the GPUs are ${byPlace}`);
  return byPlace;
}

/** The settings, with `gpus` as they are for this caller now. */
export async function withGpus<Settings extends GpuSettings>(
  settings: Settings,
  env: Env,
  say: (line: string) => void = () => {},
): Promise<Settings> {
  const { gpus_asked: asked = settings.gpus, gpus_per_run: each = 1 } = settings;
  if (!asked) return settings;
  const preset = presetOf(env);
  if (preset?.gpus.length === 0)
    throw new TrialbookError("usage", `${preset.text} allows no GPU`, "Unset it, or leave out the flags for GPUs.");
  const gpus = asked === "auto" ? (preset?.gpus ?? (await allGpus(env))) : await namedGpus(asked, env, say);
  if (asked === "auto" && !hasNvidiaSmi(env)) say("without nvidia-smi, other programs' use of the GPUs is not seen");
  if (each <= gpus.length) return { ...settings, gpus_asked: asked, gpus };
  throw new TrialbookError("usage", `--gpus-per-run ${each} is more than there are (${gpus})`, "Ask for fewer.");
}

/** How many runs the GPUs take at once. Undefined if the work has none. */
export function gpuPlaces({ gpus, gpus_per_run = 1, runs_per_gpu = 1 }: GpuSettings): number | undefined {
  return gpus && Math.floor((gpus.length * runs_per_gpu) / gpus_per_run);
}

/** What holds a program to these GPUs. `numbered` is for nvidia-smi's numbers, which by default are not CUDA's. */
export function deviceVariables(gpus: readonly string[], env: Env, numbered: boolean): Env {
  const lists = DEVICE_LISTS.filter((name, at) => at === 0 || env[name] !== undefined);
  return {
    ...Object.fromEntries(lists.map((name) => [name, gpus.join(",")])),
    // Under a preset list, another order would mean other devices.
    ...(numbered && !presetOf(env) && { CUDA_DEVICE_ORDER: "PCI_BUS_ID" }),
  };
}
