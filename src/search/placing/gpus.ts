// Evaluations on this machine's GPUs, in turn with runs and with other searches.
import { ulid } from "ulid";
import { deviceVariables, type GpuSettings } from "../../system/gpus/choice";
import { GpuPool } from "../../system/gpus/pool";
import type { Env } from "../../system/places";
import type { EvaluationRequest } from "../problems/workspace";
import { refOf, type SearchRecord } from "../records/records";
import type { SearchSubject } from "../subject";

/** Each evaluation holds its GPUs only while it runs. Agents hold none, so they are shown none. */
export function onGpus(
  subject: SearchSubject,
  search: SearchRecord,
  gpus: GpuSettings,
  { env, say }: { env: Env; say(line: string): void },
): SearchSubject {
  const pool = new GpuPool(gpus, {
    order: ulid(),
    who: `search ${refOf(search)}`,
    env,
    notify: say,
    onWait: (reason) => reason && !reason.includes("its own") && say(`Waiting for ${reason}`),
  });
  async function leased<T>(request: EvaluationRequest, run: (request: EvaluationRequest) => Promise<T>): Promise<T> {
    request.onWait?.(true);
    using lease = await pool.take(() => !request.signal?.aborted);
    if (!lease) throw request.signal?.reason;
    request.onWait?.(false);
    return await run({ ...request, env: { ...request.env, ...lease.variables } });
  }
  return {
    ...subject,
    evaluate: (request) => leased(request, subject.evaluate),
    test: async (request) => (subject.hasTests ? leased(request, subject.test) : null),
    async openDesk(...given) {
      const desk = await subject.openDesk(...given);
      return { ...desk, env: { ...desk.env, ...deviceVariables([], env, false) } };
    },
  };
}
