// The sandbox that agents, and the code that they wrote, run in.
import { isInside } from "../../system/files";
import { type Env, userHome } from "../../system/places";
import type { SearchConfig } from "../config";
import { bubblewrapCommand, findBubblewrap, tryOut } from "./bubblewrap";
import { keyPlaces, recordPlaces, secretsIn } from "./guarded";
import { mountArguments, type Rule, rules } from "./mounts";
import { commonFiles, namedIn, programFiles } from "./programs";
import type { Confinement } from "./reach";
import { readSandboxSettings } from "./settings";

const isUnder = (outer: Rule[], { path }: Rule): boolean =>
  outer.some((rule) => path.startsWith(rule.path) && isInside(rule.path, path));

/**
 * Starts a sandbox once, to see that it can be done; the error says how to mend it, and names `--no-sandbox`.
 * Give the result to `prepareProblem` as `confine`. `config` is that of the project, if there is one.
 */
export function openSandbox(config: SearchConfig | undefined, env: Env): Confinement {
  const bwrap = findBubblewrap(env);
  const settings = readSandboxSettings(config, env);
  const project = config ? [config.root] : [];
  const records = recordPlaces(config, env);
  const common = rules("read", commonFiles(env));
  const empty = rules("empty", ["/tmp", "/var/tmp", userHome(env)]).filter(({ path }) => path !== "/");
  // Listed once each, as a folder of data may be huge.
  const secrets = new Map<string, string[]>();
  const secretsAt = (folder: string): string[] => secrets.getOrInsertComputed(folder, secretsIn);

  const confine: Confinement = (command, reach) => {
    const read = [...settings.read, ...reach.read];
    const ours = rules("hidden", records);
    const forbidden = rules("hidden", [...settings.hidden, ...reach.hidden]);
    // A link that a candidate left in its own folder must not bring in what it points to.
    const named = [...namedIn(command, env), ...(reach.programs ?? [])]
      .filter((word) => !word.startsWith("/") || !reach.write.some((folder) => isInside(folder, word)))
      .flatMap((word) => programFiles(word, env));
    const programs = [...common, ...rules("read", named)].filter((rule) => !isUnder([...ours, ...forbidden], rule));
    const mounts = mountArguments([
      ...rules("hidden", project),
      ...programs,
      ...rules("hidden", [...keyPlaces(env), ...[...project, ...read, ...named].flatMap(secretsAt)]),
      ...ours,
      ...empty,
      ...rules("read", read),
      ...rules("write", [...settings.write, ...reach.write]),
      ...forbidden,
    ]);
    return bubblewrapCommand(bwrap, mounts, reach.network, command);
  };
  tryOut(confine(["/bin/sh", "-c", ":"], { write: [], read: [], hidden: [], network: false }), env);
  return confine;
}
