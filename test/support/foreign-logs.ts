// Small writers of other tools' logs. interop/loggers holds the readers against what the real libraries write.
import { crc32, createZipArchiveSync, ZipEntry } from "node:zlib";
import protobuf from "protobufjs";
import { maskedChecksum } from "../../src/loggers/tensorboard/records";
import { BLOCK_BYTES, FILE_HEADER } from "../../src/loggers/wandb/records";

const { root } = protobuf.parse(`syntax = "proto3";
  message Event { double time = 1; int64 step = 2; Summary summary = 5; Session session = 7; }
  message Session { int32 status = 1; }
  message Summary { repeated Value values = 1; }
  message Value { string tag = 1; optional float simple = 2; Image image = 4; }
  message Image { bytes encoded = 4; }
  message Record { Items history = 2; Items summary = 3; Run run = 17; Exit exit = 18; }
  message Items { repeated Item items = 1; }
  message Item { string key = 1; string json = 16; }
  message Run { string id = 1; string project = 3; Items config = 4; }
  message Exit { int32 code = 1; }`);

const encode = (type: string, message: object) => Buffer.from(root.lookupType(type).encode(message).finish());

export const START = 1_700_000_000_000;

/** One record of a TensorBoard event file: a scalar, or an image's bytes. */
export function boardRecord(tag: string, value: number | Uint8Array, step: number, time = START + step) {
  const content = typeof value === "number" ? { simple: value } : { image: { encoded: value } };
  return framed(encode("Event", { time: time / 1000, step, summary: { values: [{ tag, ...content }] } }));
}

/** What a writer with `purge_step` starts with. */
export const boardRestart = (step: number) => framed(encode("Event", { step, session: { status: 1 } }));

/** A file of `add_hparams`, with one final result. */
export const boardFinal = (tag: string, value: number) =>
  Buffer.concat([
    framed(encode("Event", { time: value, summary: { values: [{ tag: "_hparams_/experiment" }] } })),
    boardRecord(tag, value, 0),
  ]);

function framed(event: Buffer) {
  const record = Buffer.alloc(event.length + 16);
  record.writeUInt32LE(event.length);
  record.writeUInt32LE(maskedChecksum(record.subarray(0, 8)), 8);
  record.set(event, 12);
  record.writeUInt32LE(maskedChecksum(event), 12 + event.length);
  return record;
}

/** An event file with one scalar, from step `from` on. */
export const boardFile = (tag: string, values: number[], from = 0) =>
  Buffer.concat(values.map((value, at) => boardRecord(tag, value, from + at)));

const items = (values: object) => ({
  items: Object.entries(values).map(([key, value]) => ({ key, json: JSON.stringify(value) })),
});

export const wandb = {
  run: (id: string, config = {}) => encode("Record", { run: { id, project: "digits", config: items(config) } }),
  row: (step: number, values: object) =>
    encode("Record", { history: items({ ...values, _step: step, _timestamp: START / 1000 + step }) }),
  summary: (values: object) => encode("Record", { summary: items(values) }),
  exit: (code = 0) => encode("Record", { exit: { code } }),
};

export function wandbFile(records: Buffer[]) {
  const parts: Buffer[] = [FILE_HEADER];
  let size = FILE_HEADER.length;
  const add = (bytes: Buffer) => {
    parts.push(bytes);
    size += bytes.length;
  };
  for (const record of records) {
    for (let at = 0, isFirst = true; at < record.length; isFirst = false) {
      if (BLOCK_BYTES - (size % BLOCK_BYTES) < 7) add(Buffer.alloc(BLOCK_BYTES - (size % BLOCK_BYTES)));
      const piece = record.subarray(at, at + BLOCK_BYTES - (size % BLOCK_BYTES) - 7);
      at += piece.length;
      const kind = at === record.length ? (isFirst ? 1 : 4) : isFirst ? 2 : 3;
      const block = Buffer.concat([Buffer.of(0, 0, 0, 0, piece.length & 255, piece.length >> 8, kind), piece]);
      block.writeUInt32LE(crc32(block.subarray(6)));
      add(block);
    }
  }
  return Buffer.concat(parts);
}

export const mlflowId = (number: number) => `f${number.toString(16).padStart(31, "0")}`;

/** The files of one run in MLflow's folder store, and its experiment's. */
export function mlflowRun(number: number, params: object, metrics: Record<string, number[]>, status = 3) {
  const [folder, start] = [`mlruns/1/${mlflowId(number)}`, START + number * 1000];
  const lines = (values: number[]) => values.map((value, step) => `${start + step} ${value} ${step}\n`).join("");
  return Object.fromEntries([
    ["mlruns/1/meta.yaml", "artifact_location: ''\nexperiment_id: '1'\nlifecycle_stage: active\nname: digits\n"],
    [
      `${folder}/meta.yaml`,
      `artifact_uri: ''\nend_time: ${start + 900}\nexperiment_id: '1'\nlifecycle_stage: active\n` +
        `run_id: ${mlflowId(number)}\nstart_time: ${start}\nstatus: ${status}\nuser_id: ''\n`,
    ],
    ...Object.entries(params).map(([name, value]) => [`${folder}/params/${name}`, String(value)]),
    ...Object.entries(metrics).map(([name, values]) => [`${folder}/metrics/${name}`, lines(values)]),
  ]) as Record<string, string>;
}

export const mlflowTags = (number: number, runName: string, parent?: number) => ({
  [`mlruns/1/${mlflowId(number)}/tags/mlflow.runName`]: runName,
  ...(parent !== undefined && { [`mlruns/1/${mlflowId(number)}/tags/mlflow.parentRunId`]: mlflowId(parent) }),
});

export const inspectSample = (id: string, value: unknown, metadata = {}) => ({
  ...{ id, epoch: 1, metadata, scores: { match: { value } } },
  messages: [{ role: "user", content: `question ${id}` }],
});

export const inspectHeader = (id: string, task_args = {}) => ({
  version: 2,
  status: "success",
  eval: { eval_id: id, task: "sums", model: "mock/model", created: new Date(START).toISOString(), task_args },
  results: { scores: [{ name: "match", scorer: "match", metrics: {} }] },
});

export const zipOf = (members: Record<string, string | Buffer>) =>
  Buffer.concat([
    ...createZipArchiveSync(
      Object.entries(members).map(([name, text]) => ZipEntry.createSync(name, Buffer.from(text))),
    ),
  ]);

export const evalFile = (header: ReturnType<typeof inspectHeader>, samples: { id: string }[]) =>
  zipOf({
    ...Object.fromEntries(samples.map((sample) => [`samples/${sample.id}_epoch_1.json`, JSON.stringify(sample)])),
    "header.json": JSON.stringify({ ...header, results: { ...header.results, completed_samples: samples.length } }),
  });
