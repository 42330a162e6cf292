// Writes finished runs straight into a home, as a copy from another machine would.
import { createHash } from "node:crypto";
import { ulid } from "ulid";
import { stringifyJson } from "../../src/system/formats/json";
import type { Sandbox } from "./sandbox";

export interface Planted {
  params?: Record<string, unknown>;
  /** Each metric's values in order. They are left in the events alone, as ADB leaves them. */
  metrics?: Record<string, unknown[]>;
  /** Any other field of run.json. */
  [field: string]: unknown;
}

const EPOCH = Date.parse("2026-03-01T00:00:00Z");
const planted = new WeakMap<Sandbox, number>();

/** Each run starts an hour after the one before it, the first at midnight on 1 March 2026. */
export function plant(box: Sandbox, { params = {}, metrics = {}, ...fields }: Planted = {}) {
  const number = planted.get(box) ?? 0;
  planted.set(box, number + 1);
  const time = EPOCH + number * 3_600_000;
  const [id, started_at] = [ulid(time), new Date(time).toISOString()];
  const spec = stringifyJson({ experiment: fields.experiment ?? "fit", source: "content:sha256:0", params });
  const condition = createHash("sha256").update(spec).digest("hex");
  const { experiment, source } = JSON.parse(spec);
  const record = {
    run: id,
    condition,
    experiment,
    source,
    seed: number + 1,
    phase: "completed",
    started_at,
    ...fields,
  };
  const events = Object.entries(metrics)
    .flatMap(([name, values]) => values.map((value) => ({ type: "metric", name, value })))
    .map((event, seq) => `${stringifyJson({ v: 0, ts: started_at, run: id, seq, event })}\n`);
  const dir = `runs/${condition}/${id}`;
  box.write(
    {
      [`conditions/${condition}.json`]: spec,
      [`${dir}/events-00001.jsonl`]: events.join(""),
      [`${dir}/run.json`]: stringifyJson(record),
    },
    box.home,
  );
  return { id, condition, dir: `${box.home}/${dir}` };
}
