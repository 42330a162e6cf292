// Compiles the program, with every asset inside, into one executable.
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";

const root = join(import.meta.dir, "..");
export const executablePath = join(root, "dist", "trialbook");

const flags = [
  "--compile",
  "--asset=public",
  "--asset=examples",
  // Bytecode and lazily loaded chunks keep start-up near 5 ms.
  "--bytecode",
  "--format=esm",
  "--splitting",
  "--minify",
  // Without these the executable would load the .env and run the bunfig preload of whatever folder it starts in.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/** Builds beside `output` and renames, so a copy that is running is not disturbed. */
export function build(output: string = executablePath, extraFlags: string[] = []): void {
  mkdirSync(dirname(output), { recursive: true });
  const partial = `${output}-${process.pid}`;
  const result = Bun.spawnSync(
    [process.execPath, "build", "src/main.ts", ...flags, ...extraFlags, `--outfile=${partial}`],
    {
      cwd: root,
    },
  );
  if (!result.success) throw new Error(`the build failed:\n${result.stderr}`);
  renameSync(partial, output);
}

if (import.meta.main) {
  build();
  console.log(executablePath);
}
