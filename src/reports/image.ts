// The picture of an `image` block. Its kind is told by its bytes, so nothing else is ever shown under its name.
import { readFileSync } from "node:fs";
import { type ConfinedFile, confinedFile } from "../catalog/project/confined";
import { TrialbookError } from "../system/errors";
import { readDeclaration } from "./declaration";

export const MAX_IMAGE_BYTES = 16 * 2 ** 20;

export interface Picture {
  path: string;
  mediaType: string;
  bytes: Buffer;
}

/** What a whole file starts with, and what marks its end. */
const KINDS = [
  { mediaType: "image/png", start: "89504e470d0a1a0a", end: "49454e44ae426082" },
  { mediaType: "image/jpeg", start: "ffd8ff", end: "ffd9" },
];

export function readPicture({ path }: ConfinedFile): Picture {
  const bytes = readFileSync(path);
  const kind = KINDS.find(({ start }) => bytes.toString("hex", 0, start.length / 2) === start);
  if (!kind) throw new TrialbookError("invalid", `${path} is not a PNG or a JPEG`, "Save it as one of those.");
  if (bytes.lastIndexOf(kind.end, -1, "hex") >= 0) return { path, mediaType: kind.mediaType, bytes };
  throw new TrialbookError("invalid", `${path} is cut short`, "Unless it is still being written, save it again.");
}

/** No file is given out but one that the experiment's report shows. */
export function declaredPicture(experimentDir: string, source: string): Picture {
  const blocks = (readDeclaration(experimentDir) ?? []).flatMap((one) => (one.type === "row" ? one.blocks : [one]));
  const isShown = blocks.some((block) => block.type === "image" && block.source === source);
  const file = isShown && confinedFile(experimentDir, source, MAX_IMAGE_BYTES);
  if (file) return readPicture(file);
  throw new TrialbookError("not_found", `the report has no image "${source}"`, "Name it in a block of report.yaml.");
}
