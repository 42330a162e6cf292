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
  files: Map<string, ArtifactEvent>;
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
  add({ files, exhibits }, _envelope, known) {
    if (known?.type !== "artifact") return;
    const [earlier, now] = [files.get(known.path), known].map(
      (event) => event && (stepOf(event) ?? { key: `at ${event.path}`, name: event.name, step: Number.NaN }),
    );
    files.set(known.path, known);
    // A file that is written over holds only its latest step.
    if (earlier) exhibits.get(earlier.key)?.frames.delete(earlier.step);
    if (earlier && earlier.key !== now?.key && exhibits.get(earlier.key)?.frames.size === 0)
      exhibits.delete(earlier.key);
    if (now) exhibits.getOrInsert(now.key, { name: now.name, frames: new Map() }).frames.set(now.step, known);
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
  const all = each ? files.values().map(alone) : exhibits.values();
  return { total: (each ? files : exhibits).size, exhibits: all.drop(offset).take(size).toArray() };
}
