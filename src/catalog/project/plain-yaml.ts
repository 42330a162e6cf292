// YAML with no aliases and no merge keys, as the experiment and report formats ask.
import { readFileSync } from "node:fs";
import { isScalar, visit } from "yaml";
import { YamlFile } from "../../system/formats/yaml";

/** Without a byte order mark. */
export function readText(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

/** Errors name `path`. A timestamp stays the text that was written. */
export function plainYaml(path: string, text: string): YamlFile {
  const file = new YamlFile(path, text);
  const refuse = (offset: number | undefined, what: string): Error =>
    file.errorAtOffset(offset ?? 0, `YAML ${what} are not supported`, "Write the values out in full.");
  visit(file.document, {
    Alias(_key, node) {
      throw refuse(node.range?.[0], "aliases");
    },
    Pair(_key, { key }) {
      if (!isScalar(key) || key.source !== "<<") return;
      if (key.tag ? key.tag.endsWith(":merge") : key.type === "PLAIN") throw refuse(key.range?.[0], "merge keys");
    },
    Scalar(_key, node) {
      if (node.value instanceof Date) node.value = node.source;
    },
  });
  return file;
}
