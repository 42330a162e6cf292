// A command, as the caller of operations.

import type { Command } from "commander";
import type { Caller } from "../app/operation";
import type { Project } from "../catalog/project/project";
import { findProject, openProject } from "../catalog/project/project";
import { chooseHome, type Home } from "../runs/home";
import { TrialbookError } from "../system/errors";
import { printable, stderr } from "./output";

interface PlaceFlags {
  home?: string;
  out?: string;
  project?: string;
}

export class CommandCaller implements Caller {
  readonly env = process.env;
  readonly cwd = process.cwd();
  say: Caller["say"] = (line) => stderr.line(printable(line));
  ask: Caller["ask"];
  runBatch: Caller["runBatch"];
  attend: Caller["attend"];
  private readonly flags: PlaceFlags;
  private found: { project: Project | undefined } | undefined;

  constructor(
    command: Command,
    private chosenHome?: Home,
  ) {
    this.flags = command.optsWithGlobals();
  }

  get project(): Project | undefined {
    this.found ??= { project: this.flags.project ? openProject(this.flags.project) : findProject(this.cwd) };
    return this.found.project;
  }

  set project(project: Project | undefined) {
    this.found = { project };
  }

  get home(): Home {
    this.chosenHome ??= chooseHome(this.flags.out ?? this.flags.home, this.env, () => this.project?.home);
    return this.chosenHome;
  }

  requireProject(): Project {
    if (this.project) return this.project;
    const hint = 'Run "trialbook init" in your project\'s folder, or name one with --project.';
    throw new TrialbookError("not_found", `no project at or above ${this.cwd}`, hint);
  }

  warn(message: string): void {
    stderr.line(printable(`warning: ${message}`));
  }
}
