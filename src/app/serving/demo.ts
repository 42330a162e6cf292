// The demo: a small project with a home of its own, and the commands that fill it.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { openProject, type Project } from "../../catalog/project/project";
import { Home } from "../../runs/home";
import { TrialbookError } from "../../system/errors";
import { ifPresent, listFolder } from "../../system/files";
import type { Env } from "../../system/places";
import { assetPath, selfCommand } from "../../system/self";

export interface Demo {
  project: Project;
  home: Home;
}

const MARKER = ".trialbook-demo";

/** Runs one command, given as words between spaces. With `capture`, gives what it printed. */
type Step = (command: string, capture?: boolean) => Promise<string>;

/** For whoever has the page open. It goes on for two minutes. */
const LIVE = "run spirals-slow --grid hidden=3,8,24 --jobs 3 --quiet";

async function script(step: Step, project: Project): Promise<void> {
  for (const id of ["spirals-tiny", "spirals-bold", "spirals", "spirals-wide-bold"])
    await step(`run ${id} --replicates 3`);
  await step("run dilemma --grid strategy=tit-for-tat,generous --replicates 3 --quiet");
  await step("run dilemma-noise");

  await step("search start antenna --max-evaluations 60 --budget 30s");
  const earlier = listFolder(project.experimentsDir).filter((id) => id.includes("-antenna-")).length;
  const promoted = await step(`search promote latest --slug antenna-${earlier + 1}`, true);
  await step(`run ${promoted.trim()}`);
  // The agent is mutate, which only changes numbers, so the demo needs no sandbox.
  await step("search start --experiment shellsort --edit gaps.ts --max-evaluations 6 --seed 1 --no-sandbox");
  await step("search diff latest");

  await step(
    "run spirals --grid hidden=3,5,24 --grid lr=0.001,0.03 --set epochs=150 --replicates 5 --ensure --yes --jobs 2 --quiet",
  );
  await step("compare spirals --where params.epochs=150");
}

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
  announce?: (command: string) => void | Promise<void>;
  /** Given while a server shows the demo. */
  ending?: AbortSignal;
}

type Output = "inherit" | "ignore";

/** Runs the demo's commands in turn, as a user would type them. */
export async function playDemo({ project, home }: Demo, { env, announce, ending }: PlayOptions): Promise<void> {
  const start = (command: string, stdout: Output | "pipe", stderr: Output): Bun.Subprocess<"ignore"> =>
    Bun.spawn([...selfCommand(), ...command.split(" ")], {
      cwd: project.root,
      env: { ...env, ADB_HOME: home.root },
      stdio: ["ignore", stdout, stderr],
      signal: ending,
    });
  await script(async (command, capture) => {
    if (ending?.aborted) return "";
    await announce?.(command);
    const output = announce ? "inherit" : "ignore";
    const child = start(command, capture ? "pipe" : output, output);
    const printed = await new Response(child.stdout as ReadableStream | undefined).text();
    const code = await child.exited;
    // A run that is stopped from its page is no reason to take the page away.
    if (code !== 0 && !ending) throw new TrialbookError("io", `the demo's "${command}" exited with ${code}`);
    return printed;
  }, project);
  if (!ending || ending.aborted) return;
  await announce?.(`${LIVE} &`);
  start(LIVE, "ignore", "ignore");
}
