// Fills a home with finished runs, each of 10 params and 10 metrics, ten to a condition.
import { mkdirSync, writeFileSync } from "node:fs";
import { ulid } from "ulid";
import { conditionId } from "../../src/runs/conditions";
import type { Home } from "../../src/runs/home";
import type { RunRecord } from "../../src/runs/run/record";
import { stringifySorted } from "../../src/system/formats/json";
import { sha256 } from "../../src/system/hash";

const EPOCH = Date.parse("2026-01-01T00:00:00Z");
const SOURCE = `content:sha256:${sha256("sweep")}`;
const METRICS = ["accuracy", "loss", ...Array.from({ length: 8 }, (_, at) => `metric_${at}`)];

/** The same number in [0, 1) for the same key. */
const fraction = (key: string): number => Number(Bun.hash(key) >> 11n) / 2 ** 53;

function recordOf(number: number): RunRecord {
  const group = Math.floor(number / 10);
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
    seed: (number % 10) + 1,
    replicate: (number % 10) + 1,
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

/** Writes the runs numbered from `start` up to `end`, and yields each record. No change is announced, as in a copy. */
export function* writeRuns(home: Home, start: number, end: number): Generator<RunRecord> {
  mkdirSync(home.conditions, { recursive: true });
  for (let number = start; number < end; number++) {
    const record = recordOf(number);
    const { run, condition, experiment, source, params, started_at, metrics = {} } = record;
    const runDir = home.runDir({ id: run, condition });
    if (number % 10 === 0) {
      writeFileSync(`${home.conditions}/${condition}.json`, stringifySorted({ experiment, source, params }));
    }
    const events = Object.entries(metrics).map(([name, { last }], seq) =>
      JSON.stringify({ v: 0, ts: started_at, run, seq, event: { type: "metric", name, value: last } }),
    );
    mkdirSync(runDir, { recursive: true });
    writeFileSync(`${runDir}/events-00001.jsonl`, `${events.join("\n")}\n`);
    writeFileSync(`${runDir}/run.json`, stringifySorted({ ...record, status: record.phase }));
    yield record;
  }
}
