// MLflow's model registry, for as long as the workload runs. What lasts is a tag on the run: `registered_model.NAME`.
import { z } from "zod";
import { type Call, call } from "./call";
import { MlflowError, name, pair, pairs } from "./protocol";
import { type Fields, query, search } from "./search";
import type { ModelVersion, Tracker } from "./tracker";

const text = z.string().optional();
const versioned = { name, version: name };

const versionsOf = ({ versions }: Tracker, model: string): ModelVersion[] =>
  versions.filter(({ name }) => name === model);

function find(tracker: Tracker, model: string, which: string, test: (version: ModelVersion) => boolean): ModelVersion {
  const found = versionsOf(tracker, model).findLast(test);
  if (found) return found;
  throw new MlflowError("RESOURCE_DOES_NOT_EXIST", `no ${model} ${which}: a script sees only what it registered`);
}

const versionOf = (tracker: Tracker, given: { name: string; version: string }): ModelVersion =>
  find(tracker, given.name, `of version ${given.version}`, ({ version }) => version === given.version);

function keep({ host }: Tracker, { name }: { name: string }, key: string, value: string): void {
  host.record([{ type: "tag", name: `registered_model.${name}${key && `.${key}`}`, value }]);
}

function located(tracker: Tracker, { source }: ModelVersion): string {
  const model = /^models:\/(m-\w+)$/.exec(source)?.[1];
  return model ? String(tracker.model(model).info.artifact_uri) : source.replace(/^runs:/, "mlflow-artifacts:");
}

const registered = call({ name }, (tracker, { name }) => ({
  registered_model: { name, latest_versions: versionsOf(tracker, name).slice(-1) },
}));

const latest = call({ name, stages: z.array(z.string()).or(name).default([]) }, (tracker, { name, stages }) => {
  const wanted = [stages].flat().map((stage) => stage.toLowerCase());
  const byStage = new Map(versionsOf(tracker, name).map((one) => [one.current_stage.toLowerCase(), one]));
  return {
    model_versions: [...byStage].flatMap(([stage, one]) =>
      wanted.length === 0 || wanted.includes(stage) ? [one] : [],
    ),
  };
});

export const registryCalls: Record<string, Call> = {
  "POST registered-models/create": registered,
  "GET registered-models/get": registered,
  "PATCH registered-models/update": call({ name, description: z.string().default("") }, (tracker, model) => {
    keep(tracker, model, "description", model.description);
    return registered(tracker, model);
  }),
  "POST registered-models/set-tag": call({ name, ...pair.shape }, (tracker, { key, value, ...model }) =>
    keep(tracker, model, key, value),
  ),
  "POST registered-models/get-latest-versions": latest,
  "GET registered-models/get-latest-versions": latest,
  "POST registered-models/alias": call({ ...versioned, alias: name }, (tracker, { alias, ...given }) => {
    const chosen = versionOf(tracker, given);
    for (const one of versionsOf(tracker, given.name)) one.aliases = one.aliases.filter((other) => other !== alias);
    chosen.aliases.push(alias);
    keep(tracker, given, "aliases", chosen.aliases.join(", "));
  }),
  "GET registered-models/alias": call({ name, alias: name }, (tracker, { name, alias }) => ({
    model_version: find(tracker, name, `as ${alias}`, ({ aliases }) => alias === "latest" || aliases.includes(alias)),
  })),

  "POST model-versions/create": call({ name, source: name, run_id: text, tags: pairs }, (tracker, given) => {
    const version = String(versionsOf(tracker, given.name).length + 1);
    const made = { ...given, version, status: "READY", current_stage: "None", aliases: [] };
    const [, id = "", path = ""] = /^mlflow-artifacts:\/(\w+)\/(.*)$/.exec(located(tracker, made)) ?? [];
    keep(tracker, given, "", id ? tracker.run(id).open().prefix + path : given.source);
    for (const { key, value } of given.tags) keep(tracker, given, key, value);
    tracker.versions.push(made);
    return { model_version: made };
  }),
  "GET model-versions/get": call(versioned, (tracker, given) => ({ model_version: versionOf(tracker, given) })),
  "GET model-versions/get-download-uri": call(versioned, (tracker, given) => ({
    artifact_uri: located(tracker, versionOf(tracker, given)),
  })),
  "PATCH model-versions/update": call({ ...versioned, description: z.string().default("") }, (tracker, given) => {
    const model_version = versionOf(tracker, given);
    keep(tracker, given, "description", given.description);
    return { model_version };
  }),
  "POST model-versions/set-tag": call({ ...versioned, ...pair.shape }, (tracker, { key, value, ...given }) => {
    versionOf(tracker, given).tags.push({ key, value });
    keep(tracker, given, key, value);
  }),
  "POST model-versions/transition-stage": call({ ...versioned, stage: name }, (tracker, { stage, ...given }) => {
    const model_version = Object.assign(versionOf(tracker, given), { current_stage: stage });
    keep(tracker, given, "stage", stage);
    return { model_version };
  }),
  "GET model-versions/search": call(query, (tracker, given) => {
    const fieldsOf =
      (one: ModelVersion): Fields =>
      (kind, key) => {
        if (kind === "tags") return one.tags.findLast((tag) => tag.key === key)?.value;
        return key === "version_number" ? Number(one.version) : { name: one.name, run_id: one.run_id }[key];
      };
    const { found, next_page_token } = search(tracker.versions.toReversed(), fieldsOf, given);
    return { model_versions: found, next_page_token };
  }),
};
