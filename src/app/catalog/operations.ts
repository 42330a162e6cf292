// The project and its experiments.

import { z } from "zod";
import { catalogJson, type LiveCatalog, readCatalog } from "../../catalog/experiments/catalog";
import { readExperiment } from "../../catalog/experiments/experiment";
import type { ExperimentRecord } from "../../catalog/experiments/metadata";
import { initProject } from "../../catalog/project/project";
import { namedSpecs, type ParamSpec } from "../../catalog/workload/param-specs";
import { readWorkload } from "../../catalog/workload/workload";
import type { Validation } from "../../reports/validate";
import type { Goal } from "../../stats/summary";
import type { Failure } from "../../system/errors";
import { flag, text, texts } from "../input";
import type { Caller } from "../operation";
import { operation } from "../operation";
import { anyJson, boolean, goal, oneOf, shaped, string, stringOrNull, strings } from "../reply";
import { offerAgentGuide } from "./agent-guide";
import { branchExperiment } from "./branch";

export const experimentId = z.string().describe("the experiment");

export const init = operation({
  summary: "Make the current folder a project",
  input: z.object({
    remote_url: text("where the experiments folder is published; each experiment links there"),
    agents: flag("add to AGENTS.md how a coding agent should work here"),
  }),
  reply: shaped<{ root: string; created: boolean; guide?: { path: string; added: boolean } }>(() => ({
    root: string,
    created: boolean,
    guide: z.object({ path: string, added: boolean }).optional(),
  })),
  async run({ cwd }, { remote_url, agents }) {
    const { project, created } = initProject(cwd, remote_url);
    const { keepOutOfGit, loadSearchConfig } = await import("../../search/settings/config");
    if (created) keepOutOfGit(loadSearchConfig(project.root));
    return { root: project.root, created, ...(agents && { guide: offerAgentGuide(project.root) }) };
  },
});

export const newExperiment = operation({
  summary: "Create an experiment",
  input: z.object({
    slug: z.string().describe("lowercase words joined by hyphens"),
    title: text("the title (default: from the slug)"),
    based_on: texts("a parent experiment"),
    plain: flag("no workload.yaml: run in place, with no params and no frozen source"),
    copy: flag("start from the first parent's code and workload.yaml"),
  }),
  reply: shaped<{ id: string; dir: string }>(() => ({ id: string, dir: string })),
  run(caller, { based_on, ...rest }) {
    const { id, dir } = branchExperiment(caller.requireProject(), caller.home, { ...rest, basedOn: based_on });
    return { id, dir };
  },
});

const experimentRecord = shaped<ExperimentRecord>(() => ({
  id: string,
  title: string,
  created_at: string,
  based_on: strings,
}));

export const listExperiments = operation({
  summary: "List the experiments, newest first. A bad experiment.yaml is an error, and gives no partial list",
  input: z.object({}),
  reply: shaped<{ experiments: ExperimentRecord[] }>(() => ({ experiments: z.array(experimentRecord) })),
  /** A server keeps its catalog, and has an empty one if it has no project. */
  run: async (caller: Caller & { catalog?: Pick<LiveCatalog, "read"> }) =>
    catalogJson((await caller.catalog?.read()) ?? readCatalog(caller.requireProject())),
});

type DescribedParam = Omit<ParamSpec, "name" | "floats" | "extra">;

interface Described {
  experiment: string;
  frozen: boolean;
  params: Record<string, DescribedParam>;
  /** Set if names that are not declared pass too. */
  extra_params?: true;
  results: Record<string, Goal>;
}

export const describeExperiment = operation({
  summary: "An experiment's declared params and results",
  input: z.object({ experiment: experimentId }),
  reply: shaped<Described>(() => {
    const param = shaped<DescribedParam>(() => ({
      type: oneOf("Such as int, float or str."),
      default: anyJson.optional(),
      help: string.optional(),
      values: z.array(anyJson).optional(),
    }));
    return {
      experiment: string,
      frozen: boolean,
      params: z.record(string, param),
      extra_params: z.literal(true).optional(),
      results: z.record(string, goal),
    };
  }),
  run(caller, { experiment }) {
    const { id, dir } = readExperiment(caller.requireProject(), experiment);
    const workload = readWorkload(dir);
    const specs = workload?.params ?? [];
    const params = Object.fromEntries(namedSpecs(specs).map(({ name, floats: _floats, ...spec }) => [name, spec]));
    const extra = specs.some((spec) => spec.extra) && { extra_params: true as const };
    return { experiment: id, frozen: workload !== undefined, params, ...extra, results: workload?.results ?? {} };
  },
});

export const validateExperiments = operation({
  summary: "Check experiments' files",
  input: z.object({ experiment: text("the experiment to check (default: every one)") }),
  reply: shaped<Validation>(() => ({
    valid: strings,
    errors: z.array(shaped<Failure>(() => ({ code: oneOf("As in an error."), message: string, hint: stringOrNull }))),
  })),
  run: async (caller, { experiment }) =>
    (await import("../../reports/validate")).validate(caller.requireProject(), experiment),
});
