// A verb of the product. Commands, routes and pages call it through `perform`, and take their inputs from its schema.

import type { z } from "zod";
import type { Project } from "../catalog/project/project";
import type { RunIndex } from "../query/run-index";
import type { BatchRecord } from "../runs/batch/record";
import type { Home } from "../runs/home";
import type { RunRecord } from "../runs/run/record";
import { TrialbookError } from "../system/errors";
import type { Env } from "../system/places";
import { readInput } from "./input";

/** Who asks, and from where. A command finds its project and home only when they are used. */
export interface Caller {
  env: Env;
  /** What a relative path starts from. */
  cwd: string;
  readonly home: Home;
  readonly project: Project | undefined;
  /** Throws, with this face's own advice, if there is no project. */
  requireProject(): Project;
  /** A line of progress, for a caller that has somewhere to show it. */
  say?(line: string): void;
  /** Shown even where progress is not. */
  warn?(message: string): void;
  /** Throws unless the person agrees. Without it, a question is a refusal. */
  ask?(question: string): Promise<void>;
  /** Executes a published batch in this process. Without it, a batch is detached. */
  runBatch?(batch: BatchRecord): Promise<RunRecord[]>;
  /** Set by a caller that stays with a search or a check. It gives the signal that ends the work early. */
  attend?(): AbortSignal;
}

/** For operations that read runs. The others need not load the index's code. */
export interface IndexedCaller extends Caller {
  index: RunIndex;
}

export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  Reply = unknown,
  From extends Caller = IndexedCaller,
> {
  summary: string;
  input: Input;
  /** All of it. It describes the reply and costs no check; tests hold real replies against it. */
  reply: z.ZodType<Reply>;
  run(caller: From, input: z.output<Input>): NoInfer<Reply> | Promise<NoInfer<Reply>>;
}

export function operation<Input extends z.ZodObject, Reply, From extends Caller = Caller>(
  definition: Operation<Input, Reply, From>,
): Operation<Input, Reply, From> {
  return definition;
}

/** Checks the input, and runs the operation. Keys that it does not know are passed over. */
export async function perform<Input extends z.ZodObject, Reply, From extends Caller>(
  { input, run }: Operation<Input, Reply, From>,
  caller: NoInfer<From>,
  given: z.input<Input> | Record<string, unknown>,
): Promise<Reply> {
  return run(caller, readInput(input, given));
}

/** A refusal that the same request with `yes` would not meet. */
export class Unconfirmed extends TrialbookError {
  constructor(readonly concern: string) {
    super("conflict", `nothing was started. ${concern}`, 'To go ahead, send "yes": true.');
  }
}
