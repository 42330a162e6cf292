// The problems that a project can search on.

import { z } from "zod";
import type { ProblemEntry, ProblemList } from "../../search/problems/library";
import { getProblem, listProblems, newProblem } from "../../search/problems/library";
import type { SearchConfig } from "../../search/settings/config";
import { ensureConfigFile, loadSearchConfig } from "../../search/settings/config";
import { flag } from "../input";
import type { Caller } from "../operation";
import { operation } from "../operation";
import { boolean, damage, oneOf, shaped, string } from "../reply";

export const configOf = ({ project }: Caller): SearchConfig | undefined => project && loadSearchConfig(project.root);

export const listAllProblems = operation({
  summary: "The project's problems and the bundled ones",
  input: z.object({}),
  reply: shaped<ProblemList>(() => ({
    problems: z.array(
      shaped<ProblemEntry>(() => ({
        id: string,
        source: oneOf("project or bundled."),
        metric: string,
        higher_is_better: boolean,
        summary: string,
      })),
    ),
    invalid: damage,
  })),
  run: (caller) => listProblems(configOf(caller)?.problemsDir ?? null, caller.env),
});

export const addProblem = operation({
  summary:
    "Copy a bundled problem into the project, or create a small one. Outside a project, the current folder becomes one",
  input: z.object({
    id: z.string().describe("the problem's id"),
    bundled: flag("copy the bundled problem of that id"),
  }),
  reply: shaped<{ dir: string }>(() => ({ dir: string })),
  run({ project, cwd }, { id, bundled }) {
    const config = loadSearchConfig(project?.root ?? cwd);
    const dir = (bundled ? getProblem : newProblem)(config.problemsDir, id);
    ensureConfigFile(config);
    return { dir };
  },
});
