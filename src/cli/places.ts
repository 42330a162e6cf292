// The project and the home that a command works on.
import type { Command } from "commander";
import { findProject, openProject, type Project } from "../catalog/project/project";
import { chooseHome, type Home } from "../runs/home";
import { TrialbookError } from "../system/errors";

interface PlaceFlags {
  home?: string;
  out?: string;
  project?: string;
}

export function optionalProject(command: Command): Project | undefined {
  const { project } = command.optsWithGlobals<PlaceFlags>();
  return project ? openProject(project) : findProject(process.cwd());
}

export function projectOf(command: Command): Project {
  const project = optionalProject(command);
  if (project) return project;
  const hint = 'Run "trialbook init" in your project\'s folder, or name one with --project.';
  throw new TrialbookError("not_found", `no project at or above ${process.cwd()}`, hint);
}

/** Pass `project` if it has been read already. */
export function homeOf(command: Command, project?: Project): Home {
  const { home, out } = command.optsWithGlobals<PlaceFlags>();
  return chooseHome(out ?? home, process.env, () => (project ?? optionalProject(command))?.home);
}
