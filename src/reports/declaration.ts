// report.yaml. A new kind of block takes a schema here, a case in report.ts and one in views/reports/report.tsx.
import { join, normalize } from "node:path";
import * as z from "zod";
import { confinedFile } from "../catalog/project/confined";
import { plainYaml, readText } from "../catalog/project/plain-yaml";
import { MAX_YAML_BYTES } from "../system/formats/yaml";

const MOST_BLOCKS = 64;
const MOST_LINES = 8;

const asList = (value: unknown): unknown => (typeof value === "string" ? [value] : value);
const text = z.string().regex(/\S/, "must not be blank");
const source = text.refine((path) => !/^(\/|\.\.(\/|$))|\0/.test(normalize(path)), {
  error: "must stay inside the experiment's folder",
  params: { hint: "Write a path from that folder, such as results/loss.csv." },
});
const columns = z
  .array(text)
  .min(1, "needs a column")
  .max(MOST_LINES, `takes at most ${MOST_LINES} columns`)
  .refine((names) => new Set(names).size === names.length, "names a column twice");

const markdown = z.strictObject({ type: z.literal("markdown"), title: text.optional(), source });
const line = z.strictObject({
  type: z.literal("line"),
  title: text.optional(),
  source,
  x: text,
  y: z.preprocess(asList, columns),
  decimal: z.enum(["point", "comma"]).optional(),
});
const image = z.strictObject({ type: z.literal("image"), title: text.optional(), source, alt: text });
const runs = z.strictObject({
  type: z.literal("runs"),
  title: text.optional(),
  metric: text,
  where: text.optional(),
  limit: z.int().min(1, "must be at least 1").max(32, "must be at most 32").default(MOST_LINES),
});
const compare = z.strictObject({
  type: z.literal("compare"),
  title: text.optional(),
  metric: z.preprocess(asList, z.array(text).min(1, "needs a metric")).optional(),
  goal: z.enum(["min", "max"]).optional(),
  where: text.optional(),
  baseline: text.optional(),
  source: text.optional(),
  at: text.optional(),
  rule: z.enum(["fixed", "anytime"]).optional(),
  margin: z.number().min(0).optional(),
  batch: text.optional(),
  show: z.preprocess(asList, z.array(z.enum(["table", "race", "heatmap", "params", "curves"]))).default(["table"]),
  x: text.optional(),
  y: text.optional(),
});
const leaves = [markdown, line, image, runs, compare] as const;

const kinds = leaves.map(({ shape }) => shape.type.value).join(", ");
const listOf = <T extends z.ZodType>(block: T): z.ZodArray<T> => z.array(block).min(1, "needs at least one block");
const leaf = z.discriminatedUnion("type", leaves, `must be one of ${kinds}; rows do not nest`);
const row = z.strictObject({ type: z.literal("row"), blocks: listOf(leaf) });
const block = z.discriminatedUnion("type", [...leaves, row], `must be one of ${kinds}, row`);
const reportSchema = z.strictObject({ blocks: listOf(block) });

export type LineDeclaration = z.infer<typeof line>;
export type RunsDeclaration = z.infer<typeof runs>;
export type CompareDeclaration = z.infer<typeof compare>;
export type LeafDeclaration = z.infer<typeof leaf>;
export type BlockDeclaration = z.infer<typeof block>;

/** Undefined if the experiment has no report. */
export function readDeclaration(experimentDir: string): BlockDeclaration[] | undefined {
  const found = confinedFile(experimentDir, "report.yaml", MAX_YAML_BYTES);
  if (!found) return undefined;
  const file = plainYaml(join(experimentDir, "report.yaml"), readText(found.path));
  const { blocks } = file.read(reportSchema);
  const count = blocks.reduce((sum, one) => sum + 1 + (one.type === "row" ? one.blocks.length : 0), 0);
  if (count <= MOST_BLOCKS) return blocks;
  throw file.error(["blocks"], `there are ${count} blocks, over the limit of ${MOST_BLOCKS}`, "Remove some.");
}
