// The sandbox that agents, and the code that they wrote, run in.
import { isInside } from "../../system/files";
import { type Env, userHome } from "../../system/places";
import type { SearchConfig } from "../settings/config";
import { bubblewrapCommand, findBubblewrap, tryOut } from "./bubblewrap";
import { keyPlaces, recordPlaces } from "./guarded";
import { covers, mountArguments, type Rule, rules, withStandIn } from "./mounts";
import { commonFiles, libraryFiles, namedIn, programFiles } from "./programs";
import type { Confinement } from "./reach";
import { readSandboxSettings } from "./settings";
import { type Survey, survey } from "./survey";

const outside = (barred: Rule[], wanted: Rule[]): Rule[] =>
  wanted.filter(({ path }) => !barred.some((rule) => covers(rule, path)));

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
  const surveys = new Map<string, Survey>();
  const top = (folder: string): Survey => surveys.getOrInsertComputed(folder, survey);

  const confine: Confinement = (command, reach) => {
    const { standIn } = reach;
    const read = [...settings.read, ...reach.read];
    const write = [...settings.write, ...reach.write];
    const ours = rules("hidden", records);
    const guarded = rules("hidden", [...keyPlaces(env), ...(config ? [config.problemsDir] : [])]);
    const forbidden = rules("hidden", [...settings.hidden, ...reach.hidden]);
    // A link that a candidate could have made must not bring in what it points to.
    const isTrusted = (path: string): boolean => !path.startsWith("/") || !write.some((dir) => isInside(dir, path));
    const named = [
      ...namedIn(command, env)
        .filter(isTrusted)
        .flatMap((word) => programFiles(word, env)),
      ...(reach.programs ?? []).flatMap((name) => libraryFiles(name, env)),
      ...reach.read.flatMap((folder) => top(folder).links).filter(isTrusted),
      ...(standIn?.targets ?? []),
    ];
    const needed = outside([...ours, ...forbidden], [...common, ...rules("read", named)]);
    const secrets = [...project, ...read, ...needed.map(({ path }) => path)].flatMap((folder) => top(folder).secrets);
    // From the weakest rule to the strongest.
    const given = [
      ...rules("hidden", project),
      ...needed,
      ...guarded,
      ...rules("hidden", secrets),
      ...ours,
      ...empty,
      ...rules("read", read),
    ];
    const shown = standIn ? withStandIn(given, standIn) : given;
    const mounts = mountArguments([...shown, ...rules("write", write), ...forbidden]);
    return bubblewrapCommand(bwrap, [...mounts, ...(standIn ? ["--chdir", standIn.cwd] : [])], reach.network, command);
  };
  tryOut(confine(["/bin/sh", "-c", ":"], { write: [], read: [], hidden: [], network: false }), env);
  return confine;
}
