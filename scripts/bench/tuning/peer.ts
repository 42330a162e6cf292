// The Python side of the tuning suites: Optuna's studies, and a real model.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { SpaceAxis } from "../../../src/stats/tuning/axes";
import type { JsonObject } from "../../../src/system/formats/json";
import { pythonWith } from "../../python";
import { type Outcome, runSeed, type Study } from "./study";

export const NETWORK_AXES: SpaceAxis[] = [
  { name: "learning_rate_init", low: 1e-3, high: 3, log: true },
  { name: "momentum", low: 0, high: 0.99 },
  { name: "alpha", low: 1e-5, high: 1, log: true },
  { name: "batch_size", low: 16, high: 256, log: true, whole: true },
  { name: "activation", values: ["relu", "tanh", "logistic"] },
];

export class Peer {
  private readonly child = Bun.spawn([pythonWith("optuna==5.1.0", "scikit-learn"), join(import.meta.dir, "peer.py")], {
    stdin: "pipe",
    env: { OMP_NUM_THREADS: "1" },
  });
  private readonly answers = createInterface({ input: Readable.from(this.child.stdout) })[Symbol.asyncIterator]();

  async call<Answer>(...call: unknown[]): Promise<Answer> {
    this.child.stdin.write(`${JSON.stringify(call)}\n`);
    await this.child.stdin.flush();
    return JSON.parse((await this.answers.next()).value ?? "the peer has ended");
  }

  async network(params: JsonObject, seed: number): Promise<number[]> {
    return [(await this.call<number | null>("train", params, seed)) ?? Number.NaN];
  }

  /** TPE with its default settings, and `best_trial`. */
  async optuna({ axes, train, seed, runs }: Study, pruner = "none", length = 1): Promise<Outcome> {
    await this.call("start", axes, seed, pruner, length);
    let steps = 0;
    for (let run = 0; run < runs; run++)
      steps += await this.call<number>("tell", await train(await this.call<JsonObject>("ask"), runSeed(seed, run)));
    return { ...(await this.call<Omit<Outcome, "steps">>("best")), steps };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.child.stdin.end();
    await this.child.exited;
  }
}
