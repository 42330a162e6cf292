// TensorBoard's messages, as far as we read them.

import type { Json, JsonObject } from "../../system/formats/json";
import { decoderOf, type Int64 } from "../protobuf";

const SCHEMA = `
  message Event {
    double wall_time = 1; int64 step = 2; optional bytes graph = 4; Summary summary = 5; Session session = 7;
  }
  message Session { int32 status = 1; }
  message Summary { repeated Value values = 1; }
  message Value {
    string tag = 1; optional float simple = 2; Media image = 4; optional bytes histogram = 5; Media audio = 6;
    Tensor tensor = 8; Metadata metadata = 9;
  }
  message Media { bytes encoded = 4; }
  message Metadata { Plugin plugin = 1; }
  message Plugin { string name = 1; bytes content = 2; }
  message Tensor {
    int32 dtype = 1; Shape shape = 2; bytes content = 4; repeated float floats = 5; repeated double doubles = 6;
    repeated int32 ints = 7; repeated bytes strings = 8; repeated int64 longs = 10; repeated bool bools = 11;
    repeated int32 halves = 13;
  }
  message Shape { repeated Dimension dimensions = 2; }
  message Dimension { int64 size = 1; }
  message Hparams { Start start = 3; End end = 4; }
  message Start { repeated Entry entries = 1; }
  message End { int32 status = 1; }
  message Entry { string key = 1; Setting value = 2; }
  message Setting { optional double number = 2; optional string text = 3; optional bool flag = 4; }`;

export interface Tensor {
  dtype: number;
  shape?: { dimensions: { size: Int64 }[] };
  content: Uint8Array;
  floats: number[];
  doubles: number[];
  ints: number[];
  strings: Uint8Array[];
  longs: Int64[];
  bools: boolean[];
  halves: number[];
}

export interface SummaryValue {
  tag: string;
  simple?: number | null;
  image?: { encoded: Uint8Array };
  audio?: { encoded: Uint8Array };
  histogram?: Uint8Array;
  tensor?: Tensor;
  metadata?: { plugin?: { name: string; content: Uint8Array } };
}

export interface BoardEvent {
  wallTime: number;
  step: Int64;
  graph?: Uint8Array;
  summary?: { values: SummaryValue[] };
  session?: { status: number };
}

interface Hparams {
  start?: { entries: { key: string; value?: { number?: number; text?: string; flag?: boolean } }[] };
  end?: { status: number };
}

export const SESSION_START = 1;
const SESSION_FAILED = 2;

export const decodeEvent = decoderOf<BoardEvent>(SCHEMA, "Event");
const decodeHparams = decoderOf<Hparams>(SCHEMA, "Hparams");

export function readHparams(content: Uint8Array): { params: JsonObject; failed: boolean } {
  const { start, end } = decodeHparams(content) ?? {};
  const pairs = start?.entries.map(({ key, value }): [string, Json] => [
    key,
    value?.number ?? value?.text ?? value?.flag ?? null,
  ]);
  return { params: Object.fromEntries(pairs ?? []), failed: end?.status === SESSION_FAILED };
}

const [BFLOAT, HALF] = [14, 19];

/** By dtype: its size, and how to read it from a tensor's packed content. */
const PACKED = new Map<number, [number, (view: DataView) => number]>([
  [1, [4, (view) => view.getFloat32(0, true)]],
  [2, [8, (view) => view.getFloat64(0, true)]],
  [3, [4, (view) => view.getInt32(0, true)]],
  [4, [1, (view) => view.getUint8(0)]],
  [9, [8, (view) => Number(view.getBigInt64(0, true))]],
  [10, [1, (view) => view.getUint8(0)]],
  [BFLOAT, [2, (view) => new Float32Array(Uint32Array.of(view.getUint16(0, true) << 16).buffer)[0] as number]],
  [HALF, [2, (view) => view.getFloat16(0, true)]],
]);

/** The number in a tensor that holds just one. */
export function scalarOf(tensor: Tensor): number | undefined {
  const { dtype, shape, floats, doubles, ints, longs, bools, halves } = tensor;
  if (shape?.dimensions.some(({ size }) => size.toNumber() !== 1)) return undefined;
  const listed = floats[0] ?? doubles[0] ?? ints[0] ?? longs[0]?.toNumber() ?? bools[0];
  if (listed !== undefined) return Number(listed);
  const bytes = halves.length > 0 ? Uint16Array.from(halves) : tensor.content;
  const [size, read] = PACKED.get(dtype) ?? [];
  return bytes.byteLength === size ? read?.(new DataView(bytes.buffer, bytes.byteOffset, size)) : undefined;
}
