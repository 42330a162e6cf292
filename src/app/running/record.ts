// Records one run from the events that a program sends.

import type { Readable } from "node:stream";
import { ulid } from "ulid";
import { z } from "zod";
import { floatFacts } from "../../catalog/workload/number-types";
import { looseRun } from "../../runner/planning/plan-command";
import { fingerprint } from "../../runner/process/fingerprint";
import { recordStream } from "../../runner/stream/recorder";
import { conditionId, storeCondition } from "../../runs/conditions";
import { findRun } from "../../runs/find";
import { type RunRecord, readRunRecord } from "../../runs/run/record";
import { awaitRemoval, storeSource } from "../../runs/sources";
import { commandSource } from "../../source/command/source";
import type { FrozenSource } from "../../source/gather";
import type { Secrets } from "../../system/secrets";
import { flag, text, texts, wholeNumber } from "../input";
import { type Caller, operation } from "../operation";
import { shaped, string, stringOrNull } from "../reply";

export interface StreamingCaller extends Caller {
  events: Readable;
  started?(run: string): void;
}

export interface Recorded {
  id: string;
  state: string;
  reason: string | null;
  warnings: string[];
}

type Code = Pick<RunRecord, "source" | "fetch_ref" | "dirty"> & { frozen?: FrozenSource };

async function storeCode({ home, cwd, env }: Caller, argv: string[], secrets: Secrets): Promise<Code> {
  const found = await commandSource({ home, argv, cwd, capture: undefined, secrets, env, notebooksAsCode: true });
  storeSource(home, found.manifest, found.origins);
  const { fetch_ref, dirty } = found.revision;
  return { source: found.source, fetch_ref: secrets.mask(fetch_ref), dirty, frozen: found };
}

function codeOfRun({ home }: Caller, id: string): Code {
  const { source, fetch_ref, dirty } = readRunRecord(home.runDir(findRun(home, id)));
  return { source, fetch_ref, dirty };
}

export const recordEvents = operation({
  summary: "Record one run from the events on stdin",
  input: z.object({
    name: text("what to file the run under (default: the script's name, or the folder's)"),
    typed_params: texts("a param to record with it, as NAME=VALUE"),
    seed: wholeNumber("the seed that the program uses (default: none, so the run pairs with no other)", 0),
    script: text("the script or notebook that sends the events, to keep with the run"),
    code_of: text("an earlier run of the same program, whose code this one shares"),
    until_end: flag("count the run as interrupted unless a run.end event ends it"),
  }),
  reply: shaped<Recorded>(() => ({ id: string, state: string, reason: stringOrNull, warnings: z.array(string) })),
  async run(caller: StreamingCaller, { name, typed_params: assignments = [], seed, script, code_of, until_end }) {
    const { home, cwd, env, project, events } = caller;
    const argv = script ? [script.includes("/") ? script : `./${script}`] : [];
    const { experiment, params, specs, secrets } = looseRun({ name, argv, cwd, assignments }, {}, env);
    const { frozen, ...code } = code_of ? codeOfRun(caller, code_of) : await storeCode(caller, argv, secrets);
    const condition = { experiment, source: code.source, params };
    storeCondition(home, condition);
    const facts = {
      ...{ run: ulid(), condition: conditionId(condition), experiment, ...code, params },
      ...{ seed: seed ?? null, replicate: 1, project: project?.name ?? null, frozen: false },
      ...floatFacts(params, specs),
      env: secrets.maskJson(fingerprint(cwd, env)),
    };
    const [untilEnd, signal] = [until_end ?? false, caller.attend?.()];
    const warnings = frozen?.warnings ?? [];
    const onStart = async (): Promise<void> => {
      // Until the run was there, nothing told `clean` that its source is needed.
      await awaitRemoval(home, code.source);
      if (frozen) storeSource(home, frozen.manifest, frozen.origins);
      caller.started?.(facts.run);
    };
    const record = await recordStream(home, { facts, secrets, warnings, cwd, events, untilEnd, signal, onStart });
    const said = (record.warnings ?? []).map(({ message }) => message);
    return { id: record.run, state: record.phase, reason: record.reason ?? null, warnings: said };
  },
});
