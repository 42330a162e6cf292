// Each job at a usual size and at ten times that. Neither processor time nor peak memory may grow over tenfold.
import { executablePath } from "../../build";
import { installPrograms } from "../../programs";
import { Bench } from "../bench";
import { SCALED_JOBS, type ScaledJob } from "../scaled-jobs";

async function cost(job: ScaledJob, size: number): Promise<{ ms: number; mb: number }> {
  await using bench = new Bench();
  // A child of this process would inherit its peak memory as a floor; a grandchild does not.
  const command = ["/usr/bin/time", "-f", "%U %S %M", executablePath, ...job.prepare(bench, size)];
  const last =
    bench
      .exec(["sh", "-c", '[ ! -e stdin ] || exec < stdin; exec "$@"', "sh", ...command])
      .stderr.toString()
      .trim()
      .split("\n")
      .at(-1) ?? "";
  const [user = Number.NaN, system = Number.NaN, kib = Number.NaN] = last.split(" ").map(Number);
  return { ms: (user + system) * 1000, mb: (kib * 1024) / 1e6 };
}

export async function measure(bench: Bench): Promise<void> {
  installPrograms(["time"]);
  for (const job of SCALED_JOBS) {
    const [usual, large] = [await cost(job, job.usual), await cost(job, job.usual * 10)];
    const [small, big] = [job.usual, job.usual * 10].map((size) => size.toLocaleString("en-US"));
    for (const [what, key, unit] of [
      ["processor time", "ms", "ms"],
      ["peak memory", "mb", "MB"],
    ] as const) {
      const work = `${job.work}, ${big}: ${what}`;
      bench.row({ work, value: large[key], unit, target: usual[key] * 10, beside: [`at ${small}`, usual[key]] });
    }
  }
}
