// A run's artifacts, each with as much as a page shows of it. Only the start of a file is read.

import type { ArtifactEvent } from "../../runs/events/vocabulary";
import { artifactFile } from "../../runs/run/artifacts";
import type { Exhibit } from "./shelf";

export const ARTIFACTS_PER_PAGE = 24;
const MOST_FRAMES = 1000;
const PREVIEW_BYTES = 16_384;
const PREVIEW_ROWS = 50;
const PREVIEW_COLUMNS = 40;

export type Preview =
  | { kind: "image" | "audio" | "video" | "none" }
  | { kind: "text"; text: string; cut: boolean }
  /** `title` is what stands above the header. */
  | { kind: "table"; title: string; header: string[]; rows: string[][]; cut: boolean };

export interface GalleryItem {
  name: string;
  path: string;
  bytes: number;
  preview: Preview;
  /** For an image that was logged at several steps. The other fields are then of the last. */
  steps?: { count: number; frames: { step: number; path: string }[] };
}

async function tablePreview(text: string, cut: boolean): Promise<Preview> {
  const { parse } = (await import("papaparse")).default;
  const skipEmptyLines = "greedy";
  // A title above the header has no separator, and would spoil the guess.
  const { delimiter } = parse(text.replace(/^[^,;\t|]*\n/, ""), { skipEmptyLines, preview: 10 }).meta;
  const all = parse<string[]>(text, { skipEmptyLines, delimiter }).data;
  if (cut && all.length > 1) all.pop();
  const isWide = (row: string[]): boolean => row.slice(1).some(Boolean);
  const top = Math.max(0, all.findIndex(isWide));
  const [header = [], ...rows] = all.slice(top, top + PREVIEW_ROWS + 1).map((row) => row.slice(0, PREVIEW_COLUMNS));
  const more = all.length > top + PREVIEW_ROWS + 1 || all.some((row) => row.length > PREVIEW_COLUMNS);
  const title = all.slice(0, top).map(([cell]) => cell);
  return { kind: "table", title: title.join("\n"), header, rows, cut: cut || more };
}

async function previewOf(file: Bun.BunFile, { path, media_type }: ArtifactEvent): Promise<Preview> {
  const type = (media_type || file.type).toLowerCase();
  const media = (["image", "audio", "video"] as const).find((kind) => type.startsWith(`${kind}/`));
  if (media) return { kind: media };
  const text = (await file.slice(0, PREVIEW_BYTES).text()).replaceAll("\r\n", "\n");
  const cut = file.size > PREVIEW_BYTES;
  if (text.includes("\0") || text === "" || type === "application/pdf") return { kind: "none" };
  const isTable = /^text\/(csv|tab-separated-values)/.test(type) || /\.[ct]sv$/i.test(path);
  return isTable ? tablePreview(text, cut) : { kind: "text", text, cut };
}

/** At even distances, with both ends. */
function thinned(all: Float64Array): number[] {
  if (all.length <= MOST_FRAMES) return [...all];
  return Array.from(
    { length: MOST_FRAMES },
    (_, at) => all[Math.round((at * (all.length - 1)) / (MOST_FRAMES - 1))] as number,
  );
}

export async function galleryItems(runDir: string, exhibits: Exhibit[]): Promise<GalleryItem[]> {
  const items: GalleryItem[] = [];
  for (const { name, frames } of exhibits) {
    const inOrder = new Float64Array([...frames.keys()]).sort();
    const pathAt = (step: number): string => (frames.get(step) as ArtifactEvent).path;
    const last = inOrder.findLast((step) => artifactFile(runDir, pathAt(step)));
    const artifact = last === undefined ? undefined : frames.get(last);
    const found = artifact && artifactFile(runDir, artifact.path);
    if (!found) continue;
    const [{ path }, file] = [artifact, Bun.file(found)];
    const steps =
      frames.size > 1
        ? { count: frames.size, frames: thinned(inOrder).map((step) => ({ step, path: pathAt(step) })) }
        : undefined;
    items.push({
      name: (steps ? name : artifact.name) || path,
      path,
      bytes: file.size,
      preview: await previewOf(file, artifact),
      steps,
    });
  }
  return items;
}
