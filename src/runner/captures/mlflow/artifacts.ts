// MLflow's artifact calls, on the run's artifacts/ folder. An address is an MLflow run's id, then a path.
import { createWriteStream, lstatSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { artifactFile } from "../../../runs/run/artifacts";
import { listFolder, makeFolder, temporarySibling } from "../../../system/files";
import { MlflowError } from "./protocol";
import type { TrackedRun } from "./tracked-run";
import type { Tracker } from "./tracker";

const partsOf = (address: string): string[] => address.split("/").filter((part) => part !== "");

export class Artifacts {
  /** By path, as last recorded. */
  private readonly sizes = new Map<string, number>();

  constructor(
    private readonly runDir: string,
    private readonly tracker: Tracker,
  ) {}

  /** Streams to disk. The file appears whole or not at all. */
  async upload(address: string, body: ReadableStream<Uint8Array> | null): Promise<void> {
    const path = this.locate(address);
    if (path === "artifacts") throw new MlflowError("INVALID_PARAMETER_VALUE", "an artifact needs a name");
    const target = join(this.runDir, path);
    makeFolder(dirname(target));
    const temporary = temporarySibling(join(dirname(target), "upload"));
    try {
      await pipeline(body ?? [], createWriteStream(temporary));
      renameSync(temporary, target);
    } finally {
      rmSync(temporary, { force: true });
    }
    const bytes = statSync(target).size;
    if (this.sizes.get(path) === bytes) return;
    this.sizes.set(path, bytes);
    const section = this.runAt(address).open();
    const name = path.slice(`artifacts/${section.prefix}`.length);
    section.record({ events: [{ type: "artifact", name, path, bytes }] });
  }

  download(address: string): Response {
    const file = artifactFile(this.runDir, this.locate(address));
    if (!file) throw new MlflowError("RESOURCE_DOES_NOT_EXIST", `no artifact ${address}`);
    return new Response(Bun.file(file));
  }

  list(address: string): object {
    const folder = join(this.runDir, this.locate(address));
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return {};
    const files = listFolder(folder).map((path) => {
      const stats = lstatSync(join(folder, path));
      return stats.isDirectory() ? { path, is_dir: true } : { path, is_dir: false, file_size: stats.size };
    });
    return { files };
  }

  private runAt(address: string): TrackedRun {
    return this.tracker.run(partsOf(address)[0] ?? "");
  }

  /** The path from the run's folder. Refuses one that climbs, or that passes through a link. */
  private locate(address: string): string {
    const rest = partsOf(address).slice(1);
    let path = "";
    for (const part of ["artifacts", this.runAt(address).open().prefix, ...rest]) {
      path = join(path, part).replace(/\/$/, "");
      if (part === ".." || lstatSync(join(this.runDir, path), { throwIfNoEntry: false })?.isSymbolicLink()) {
        throw new MlflowError("INVALID_PARAMETER_VALUE", `${rest.join("/")} leads out of the run's artifacts`);
      }
    }
    return path;
  }
}
