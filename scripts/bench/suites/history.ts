// Exporting a million points.
import { type Bench, timed } from "../bench";

export async function measure(bench: Bench): Promise<void> {
  const point = String.raw`{\"type\":\"metric\",\"name\":\"loss\",\"value\":%.6f,\"step\":%d}\n`;
  bench.experiment("long", `awk 'BEGIN { for (i = 0; i < 1000000; i++) printf "${point}", rand(), i }'`);
  bench.cli("run", "long");
  for (const format of ["csv", "json"]) {
    const value = await timed(3, () => bench.cli("history", `--${format}`));
    bench.row({ work: `\`history --${format}\` of a million points`, value, unit: "ms", target: 1500 });
  }
}
