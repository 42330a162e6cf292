// Lightning's hparams.yaml, in which PyYAML writes Python's own objects under tags.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isMap, isScalar, isSeq, type Node, Scalar, visit } from "yaml";
import { z } from "zod";
import { messageOf } from "../../system/errors";
import type { JsonObject } from "../../system/formats/json";
import { YamlFile } from "../../system/formats/yaml";
import type { LogSink } from "../log";

const PYTHON_TAG = /^tag:yaml.org,2002:python\/(?:name|module|object(?:\/apply|\/new)?):(.+)$/;
/** Classes that only hold their values. */
const HOLDERS = /\.(Namespace|SimpleNamespace|AttributeDict)$/;

/** By NumPy's code for a type. */
const NUMPY: Record<string, (bytes: Buffer) => number | boolean> = {
  f8: (bytes) => bytes.readDoubleLE(),
  f4: (bytes) => bytes.readFloatLE(),
  i8: (bytes) => Number(bytes.readBigInt64LE()),
  i4: (bytes) => bytes.readInt32LE(),
  b1: (bytes) => bytes[0] === 1,
};

/** What stands for an object of the class `name`, if it is better told by one value. */
function plainValue(name: string, node: Node, file: YamlFile): unknown {
  if (isScalar(node)) return name;
  const parts: unknown[] = isSeq(node) ? node.toJS(file.document) : [];
  if (/^pathlib\..*Path$/.test(name)) return join(...parts.map(String));
  const [type, bytes] = parts as [{ args?: string[] } | undefined, unknown];
  const read = /^numpy\..*scalar$/.test(name) ? NUMPY[type?.args?.[0] ?? ""] : undefined;
  return read && Buffer.isBuffer(bytes) ? read(bytes) : undefined;
}

/** Without the name of its class, `ReLU` would equal `GELU`. */
function nameClasses(file: YamlFile): void {
  const plain = new Map<Node, unknown>();
  visit(file.document, {
    Value(_key, node) {
      const name = PYTHON_TAG.exec(node.tag ?? "")?.[1];
      const value = name === undefined ? undefined : plainValue(name, node, file);
      if (value !== undefined) plain.set(node, value);
      else if (isMap(node) && name && !HOLDERS.test(name)) node.set("class", name);
      else if (isSeq(node) && name) node.items.unshift(new Scalar(name));
      return value === undefined ? undefined : visit.SKIP;
    },
  });
  // Only now, since a later value may refer to a part of an earlier one.
  visit(file.document, {
    Value: (_key, node) =>
      plain.has(node) ? Object.assign(new Scalar(plain.get(node)), { anchor: node.anchor }) : undefined,
  });
}

export const lightningFile = (folder: string): string => join(folder, "hparams.yaml");

/** Empty unless Lightning wrote them beside the events. */
export function lightningParams(folder: string, sink: Pick<LogSink, "problem">): JsonObject {
  const path = lightningFile(folder);
  if (!existsSync(path)) return {};
  try {
    const file = new YamlFile(path);
    nameClasses(file);
    return file.read(z.record(z.string(), z.unknown())) as JsonObject;
  } catch (error) {
    sink.problem(path, messageOf(error).replace(path, "").replace(/^:\s*/, ""));
    return {};
  }
}
