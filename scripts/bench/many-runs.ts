// Fills a home with finished runs, each of 10 params and 10 metrics, ten to a condition.
import { mkdirSync, writeFileSync } from "node:fs";
import { ulid } from "ulid";
import { conditionId } from "../../src/runs/conditions";
import { chunkPath } from "../../src/runs/events/chunks";
import type { Home } from "../../src/runs/home";
import type { RunRecord } from "../../src/runs/run/record";
import { stringifySorted } from "../../src/system/formats/json";
import { sha256 } from "../../src/system/hash";

const EPOCH = Date.parse("2026-01-01T00:00:00Z");
/** About a megabyte, as the runner cuts them. */
const EVENTS_IN_A_CHUNK = 6000;
const SOURCE = `content:sha256:${sha256("sweep")}`;
const METRICS = ["accuracy", "loss", ...Array.from({ length: 8 }, (_, at) => `metric_${at}`)];

/** The same number in [0, 1) for the same key. */
export const fraction = (key: string): number => Number(Bun.hash(key) >> 11n) / 2 ** 53;

/** Runs are numbered in order of time, and `seeds` of them in a row share a condition. */
export function recordOf(number: number, seeds = 10): RunRecord {
  const group = Math.floor(number / seeds);
  const params = {
    lr: Number((10 ** (-5 + 4 * fraction(`lr ${group}`))).toPrecision(4)),
    optimizer: ["adam", "sgd", "lion", "adamw"][group % 4] as string,
    width: 16 + group,
    ...Object.fromEntries(Array.from({ length: 7 }, (_, at) => [`param_${at}`, group % (at + 2)])),
  };
  const values = METRICS.map((name) => [name, fraction(`${name} ${number}`)] as const);
  const started = EPOCH + number * 60_000;
  return {
    run: ulid(started),
    condition: conditionId({ experiment: "sweep", source: SOURCE, params }),
    experiment: "sweep",
    source: SOURCE,
    fetch_ref: "0123456789abcdef0123456789abcdef01234567",
    dirty: false,
    frozen: true,
    project: "bench",
    batch: ulid(EPOCH).slice(0, 10) + String(Math.floor(number / 1000)).padStart(16, "0"),
    seed: (number % seeds) + 1,
    replicate: (number % seeds) + 1,
    phase: "completed",
    started_at: new Date(started).toISOString(),
    finished_at: new Date(started + 50_000).toISOString(),
    duration_s: 50,
    exit_code: 0,
    params,
    realized_params: params,
    env: { platform: "linux-x64", host: "bench", cpus: 2 },
    results: { accuracy: "max", loss: "min" },
    summary: Object.fromEntries(values.slice(0, 2)),
    metrics: Object.fromEntries(values.map(([name, last]) => [name, { last, min: last, max: last, count: 1 }])),
  };
}

/** No change is announced, as in a copy. `events` are the text of each. */
export function writeRun(home: Home, record: RunRecord, events: string[]): void {
  const { run, condition, experiment, source, params, started_at } = record;
  const runDir = home.runDir({ id: run, condition });
  if (record.seed === 1) {
    mkdirSync(home.conditions, { recursive: true });
    writeFileSync(`${home.conditions}/${condition}.json`, stringifySorted({ experiment, source, params }));
  }
  mkdirSync(runDir, { recursive: true });
  const envelope = `{"v":0,"ts":"${started_at}","run":"${run}","seq":`;
  for (let start = 0; start < events.length; start += EVENTS_IN_A_CHUNK) {
    const lines = events
      .slice(start, start + EVENTS_IN_A_CHUNK)
      .map((event, at) => `${envelope}${start + at},"event":${event}}\n`);
    writeFileSync(chunkPath(runDir, 1 + start / EVENTS_IN_A_CHUNK), lines.join(""));
  }
  writeFileSync(`${runDir}/run.json`, JSON.stringify({ ...record, status: record.phase }, null, 2));
}

/** Writes the runs numbered from `start` up to `end`, and yields each record. */
export function* writeRuns(home: Home, start: number, end: number, withEvents = true): Generator<RunRecord> {
  for (let number = start; number < end; number++) {
    const record = recordOf(number);
    const metrics = withEvents ? Object.entries(record.metrics ?? {}) : [];
    writeRun(
      home,
      record,
      metrics.map(([name, { last }]) => JSON.stringify({ type: "metric", name, value: last })),
    );
    yield record;
  }
}
