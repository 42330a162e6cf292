// An Inspect log in either format: a zip of JSON files (.eval), or one JSON file.

import { ZipFile } from "node:zlib";
import { isObject, type JsonObject, tryParseObject } from "../../system/formats/json";
import { checkSize, MAX_RECORD_BYTES, readText } from "../files";

const MAX_ARCHIVE_BYTES = 20_000_000_000;
const MAX_JSON_BYTES = 500_000_000;

export interface EvalArchive extends Disposable {
  /** The log without its samples. */
  header: JsonObject & { eval: JsonObject };
  /** By a name that stays the same as the log grows. Each may throw. */
  samples: Map<string, () => JsonObject>;
}

function objectIn(text: string, what: string): JsonObject {
  const value = tryParseObject(text);
  if (!value) throw new Error(`${what} is cut short, or is not a JSON object`);
  return value;
}

function asHeader(header: JsonObject): EvalArchive["header"] {
  if (!isObject(header.eval)) throw new Error("it is not one of Inspect's logs");
  return { ...header, eval: header.eval };
}

/** The runtime would tell the user that its zip reader is new. */
function openQuietly(path: string): ZipFile {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return ZipFile.openSync(path);
  } finally {
    process.emitWarning = emitWarning;
  }
}

function openZip(path: string): EvalArchive {
  const zip = openQuietly(path);
  try {
    // A member cannot expand past the size that it declares.
    const sizes = Array.from(zip.valuesSync(), ({ size }) => size);
    for (const size of sizes) checkSize("a member", size);
    checkSize(
      "its content",
      sizes.reduce((sum, size) => sum + size, 0),
      MAX_ARCHIVE_BYTES,
    );
    const read = (name: string): JsonObject =>
      objectIn(zip.getSync(name).contentSync({ maxSize: MAX_RECORD_BYTES }).toString(), name);
    const headerName = ["header.json", "_journal/start.json"].find((name) => zip.has(name));
    const names = [...zip.keys()].filter((name) => name.startsWith("samples/") && name.endsWith(".json"));
    return {
      header: asHeader(headerName ? read(headerName) : {}),
      samples: new Map(names.map((name) => [name, () => read(name)])),
      [Symbol.dispose]: () => zip.closeSync(),
    };
  } catch (error) {
    zip.closeSync();
    throw error;
  }
}

export function openArchive(path: string): EvalArchive {
  if (path.endsWith(".eval")) return openZip(path);
  const { samples, ...header } = objectIn(readText(path, MAX_JSON_BYTES), "the file");
  const listed = Array.isArray(samples) ? samples.filter(isObject) : [];
  return {
    header: asHeader(header),
    samples: new Map(listed.map((sample) => [`sample ${sample.id}, epoch ${sample.epoch}`, () => sample])),
    [Symbol.dispose]() {},
  };
}
