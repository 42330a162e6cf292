// The demo: a small project with a home of its own, and the commands that fill it.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { openProject, type Project } from "../catalog/project";
import { Home } from "../runs/home";
import { TrialbookError } from "../system/errors";
import { ifPresent } from "../system/files";
import type { Env } from "../system/places";
import { assetPath, selfCommand } from "../system/self";

export interface Demo {
  project: Project;
  home: Home;
}

const MARKER = ".trialbook-demo";

const STEPS: string[][] = [
  ["run", "spirals-tiny", "--replicates", "3"],
  ["run", "spirals-bold", "--replicates", "3"],
  ["run", "spirals", "--replicates", "3"],
  ["run", "spirals-wide-bold", "--replicates", "3"],
  ["run", "dilemma", "--set", "strategy=tit-for-tat"],
  ["run", "dilemma", "--set", "strategy=generous"],
  ["run", "dilemma-noise"],
];

/** Files that are there already are left as they are, so edits survive a second demo. */
export function writeDemo(dir: string): Demo {
  const root = resolve(dir);
  if (ifPresent(() => readdirSync(root))?.length && !existsSync(join(root, MARKER))) {
    throw new TrialbookError(
      "conflict",
      `${root} is not empty, and is not a demo`,
      "Name a new folder: trialbook demo DIR",
    );
  }
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, MARKER), "");
  const template = assetPath("examples", "demo");
  for (const entry of readdirSync(template, { recursive: true, withFileTypes: true })) {
    const origin = join(entry.parentPath, entry.name);
    const target = join(root, relative(template, origin));
    if (!entry.isFile() || existsSync(target)) continue;
    mkdirSync(dirname(target), { recursive: true });
    // Embedded files have no mode.
    writeFileSync(target, readFileSync(origin), { mode: entry.name.endsWith(".sh") ? 0o755 : 0o644 });
  }
  const project = openProject(root);
  return { project, home: new Home(project.home ?? join(root, "home")) };
}

export interface PlayOptions {
  env: Env;
  /** Told each command before it runs. With it, the commands print to our terminal. */
  announce?: (args: string[]) => void | Promise<void>;
  ending?: AbortSignal;
}

/** Runs the demo's commands in turn, as a user would type them. */
export async function playDemo({ project, home }: Demo, { env, announce, ending }: PlayOptions): Promise<void> {
  for (const args of STEPS) {
    if (ending?.aborted) return;
    await announce?.(args);
    const output = announce ? "inherit" : "ignore";
    const code = await Bun.spawn([...selfCommand(), ...args], {
      cwd: project.root,
      env: { ...env, ADB_HOME: home.root },
      stdio: ["ignore", output, output],
      signal: ending,
    }).exited;
    // A run that is stopped from its page is no reason to take the page away.
    if (code !== 0 && !ending) throw new TrialbookError("io", `the demo's "${args.join(" ")}" exited with ${code}`);
  }
}
