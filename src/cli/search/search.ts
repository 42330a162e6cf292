import type { Command } from "commander";
import { withExamples } from "../command";
import { define as definePromote } from "../problems/promote";
import { defineApply, defineDiff } from "./changes";
import { defineKill, definePrune, defineStop } from "./control";
import { definePrompts } from "./prompts";
import { defineList, defineShow, defineStatus } from "./read";
import { defineEngine, defineErrand, defineResume, defineStart } from "./start";

export function define(command: Command): void {
  withExamples(command, "trialbook search start circle-packing --budget 1m", "trialbook search show latest");
  const sub = (name: string, summary: string): Command => command.command(name).description(summary);
  defineStart(sub("start", "Start a search: on your own code, on a problem, or those of a spec"));
  defineList(sub("list", "List the searches, newest first"));
  defineStatus(sub("status", "Show a search's state, budget and best score"));
  defineShow(sub("show", "Show a search with its candidates, or one candidate"));
  defineDiff(sub("diff", "Print a candidate's patch, for git apply"));
  defineApply(sub("apply", "Apply a candidate's patch to your files, or commit it to a new branch"));
  defineStop(sub("stop", "Stop a running search"));
  defineKill(sub("kill", "End a search by force, and record it as stopped"));
  defineResume(sub("resume", "Go on with a search that was parked, stopped, failed or crashed"));
  definePrune(sub("prune", "Set a candidate and its descendants aside"));
  definePromote(sub("promote", "Make a search's selected candidate an experiment"));
  definePrompts(sub("prompts", "Copy the prompt templates into the project, to be edited"));
  defineEngine(command.command("engine", { hidden: true }));
  defineErrand(command.command("errand", { hidden: true }));
}
