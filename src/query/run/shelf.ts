// A run's artifacts in order, with the steps of one image gathered together.
import { Follower } from "../../runs/events/follower";
import type { ArtifactEvent } from "../../runs/events/vocabulary";

/** One file, or an image at each of its steps. */
export interface Exhibit {
  name: string;
  /** By step. A file that has none is under NaN. */
  frames: Map<number, ArtifactEvent>;
}

interface Shelf {
  /** By path. A later declaration replaces an earlier one. */
  files: Map<string, { event: ArtifactEvent; key: string; step: number }>;
  exhibits: Map<string, Exhibit>;
}

const IMAGE = /\.(png|jpe?g|gif|webp|svg|avif|bmp)$/i;
/** As MLflow's `log_image` names its files. */
const MLFLOW_STEP = /^(.*)[%+]step[%+](\d+)[%+].*(\.\w+)$/s;
const NAMED_STEP = /^(.*(?<![a-z])(?:step|epoch|iter|iteration)[-_= ]?)(\d+)(.*)$/is;
const LAST_NUMBER = /^(.*\D)(\d+)(\D*)$/s;

/** The step is the event's own, or else a number in the path: one called a step, or one that the name does not hold. */
function stepOf({
  name,
  path,
  media_type,
  step,
}: ArtifactEvent): { key: string; name: string; step: number } | undefined {
  if (!IMAGE.test(path) && !media_type?.startsWith("image/")) return undefined;
  if (typeof step === "number") return { key: `named ${name}`, name, step };
  const labelled = MLFLOW_STEP.exec(path) ?? NAMED_STEP.exec(path);
  const [, before, digits, after] = labelled ?? LAST_NUMBER.exec(path) ?? [];
  if (digits === undefined) return undefined;
  const [pattern, isConstant] = [`${before}*${after}`, name !== "" && !name.includes(digits)];
  if (!labelled && !isConstant) return undefined;
  const key = `like ${pattern} ${labelled ? "" : name}`;
  return { key, name: isConstant ? name : pattern.replace(/^artifacts\//, ""), step: Number(digits) };
}

const shelves = new Follower<Shelf>({
  start: () => ({ files: new Map(), exhibits: new Map() }),
  containing: '"artifact"',
  add({ files, exhibits }, _envelope, event) {
    if (event?.type !== "artifact") return;
    // A file that is written over holds only its latest step.
    const earlier = files.get(event.path);
    if (earlier) exhibits.get(earlier.key)?.frames.delete(earlier.step);
    const { name, step, ...wanted } = stepOf(event) ?? { key: `at ${event.path}`, name: event.name, step: Number.NaN };
    // Several images of one name and step each get a slider of their own.
    let key = wanted.key;
    for (let lane = 2; exhibits.get(key)?.frames.has(step); lane++) key = `${lane} ${wanted.key}`;
    exhibits.getOrInsert(key, { name, frames: new Map() }).frames.set(step, event);
    files.set(event.path, { event, key, step });
    if (earlier && exhibits.get(earlier.key)?.frames.size === 0) exhibits.delete(earlier.key);
  },
  bytesOf: ({ files }) => 700 * files.size,
});

/** A page of them, and how many there are. With `each`, every file stands alone. */
export async function exhibitsOf(
  runDir: string,
  { offset, size, each }: { offset: number; size: number; each?: boolean },
): Promise<{ total: number; exhibits: Exhibit[] }> {
  const { files, exhibits } = (await shelves.of(runDir)).state;
  const alone = (file: ArtifactEvent): Exhibit => ({ name: file.name, frames: new Map([[Number.NaN, file]]) });
  const all = each ? files.values().map(({ event }) => alone(event)) : exhibits.values();
  return { total: (each ? files : exhibits).size, exhibits: all.drop(offset).take(size).toArray() };
}
