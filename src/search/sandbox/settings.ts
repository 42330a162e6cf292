// The `sandbox` section of a project's search settings: more paths to show, or to hide.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { YamlFile } from "../../system/formats/yaml";
import { type Env, userHome } from "../../system/places";
import type { SearchConfig } from "../settings/config";
import type { Reach } from "./reach";

export type SandboxSettings = Pick<Reach, "read" | "write" | "hidden">;

const paths = z.preprocess((one) => (typeof one === "string" ? [one] : one), z.array(z.string().min(1)).nullish());
/** hillclimb's. They mean nothing here. */
const foreign = {
  enabled: z.unknown().optional(),
  allow_hosts: z.unknown().optional(),
  local_ports: z.unknown().optional(),
};
const section = z.strictObject({ read: paths, write: paths, deny_read: paths, ...foreign });
/** hillclimb also takes `sandbox: off`. Here only the command line turns it off, so that a cloned project cannot. */
const schema = z
  .looseObject({ sandbox: z.preprocess((given) => (typeof given === "object" ? given : null), section.nullish()) })
  .nullish();

export function readSandboxSettings(config: SearchConfig | undefined, env: Env): SandboxSettings {
  if (!config || !existsSync(config.file)) return { read: [], write: [], hidden: [] };
  const yaml = new YamlFile(config.file);
  const given = yaml.read(schema)?.sandbox;
  const listed = (key: "read" | "write" | "deny_read"): string[] =>
    (given?.[key] ?? []).map((name, index) => {
      const path = resolve(
        config.root,
        name.replace(/^~(?=\/|$)/, () => userHome(env)),
      );
      if (key === "deny_read" || existsSync(path)) return path;
      throw yaml.error(["sandbox", key, index], `sandbox.${key}: there is no ${path}`, "Create it, or remove it here.");
    });
  return { read: listed("read"), write: listed("write"), hidden: listed("deny_read") };
}
