// What nvidia-smi says of this machine's GPUs.
import { basename } from "node:path";
import { TrialbookError } from "../errors";
import type { Env } from "../places";

const TIMEOUT_MS = 20_000;
/** Less is a desktop's helper, or the MPS server. */
const LEAST_PROGRAM_MIB = 100;
/** Inside a container or WSL, others' processes are hidden, and only their memory shows. A desktop takes less than this. */
const LEAST_HIDDEN = { mib: 1500, share: 0.1 };

export interface Gpu {
  index: string;
  uuid: string;
  /** NaN where the GPU does not tell. */
  usedMib: number;
  totalMib: number;
}

export function hasNvidiaSmi(env: Env): boolean {
  return Bun.which("nvidia-smi", { PATH: env.PATH }) !== null;
}

/** The rows that name a GPU. One broken GPU makes it complain and fail, and it still lists the others. */
async function query(fields: string, env: Env): Promise<string[][]> {
  const child = Bun.spawn(["nvidia-smi", fields, "--format=csv,noheader,nounits"], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  const reading = new Response(child.stdout).text();
  const code = await child.exited;
  const lines = child.signalCode ? [] : (await reading).split(/\r?\n/);
  const rows = lines.filter((line) => line.startsWith("GPU-")).map((line) => line.split(", "));
  if (code === 0 || rows.length > 0) return rows;
  throw new TrialbookError(
    "io",
    `nvidia-smi failed: ${lines[0] || "it gave no answer"}`,
    "Run it yourself to see more.",
  );
}

export async function listGpus(env: Env): Promise<Gpu[]> {
  const rows = await query("--query-gpu=uuid,index,memory.used,memory.total", env);
  return rows.map(([uuid = "", index = "", used, total]) => ({
    uuid,
    index,
    usedMib: Number(used),
    totalMib: Number(total),
  }));
}

/** By its number, or by the start of its UUID, as CUDA_VISIBLE_DEVICES names one. */
export function gpuNamed(gpus: readonly Gpu[], name: string): Gpu | undefined {
  return gpus.find(({ index, uuid }) => name === index || (name.startsWith("GPU-") && uuid.startsWith(name)));
}

/** What is running on each GPU that is in use, by its UUID. */
export async function gpuUsers(env: Env): Promise<Map<string, string>> {
  const [gpus, programs] = await Promise.all([
    listGpus(env),
    query("--query-compute-apps=gpu_uuid,pid,used_memory,process_name", env),
  ]);
  const users = new Map<string, string>();
  for (const { uuid, usedMib, totalMib } of gpus)
    if (usedMib > Math.max(LEAST_HIDDEN.mib, LEAST_HIDDEN.share * totalMib)) users.set(uuid, "another program");
  for (const [uuid = "", pid, used, ...name] of programs)
    if (!(Number(used) < LEAST_PROGRAM_MIB)) users.set(uuid, `${basename(name.join(", "))} (process ${pid})`);
  return users;
}
