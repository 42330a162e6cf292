// The tracking calls that we answer, by method and path under /api/2.0/mlflow/.
import { z } from "zod";
import { sha256 } from "../../../system/hash";
import { type Call, call, runCall } from "./call";
import { integer, metric, name, pair, pairs } from "./protocol";
import { registryCalls } from "./registry";
import { type Fields, query, search } from "./search";
import type { TrackedRun } from "./tracked-run";
import type { Tracker } from "./tracker";

function experiment({ experiments }: Tracker, id: string): object {
  const name = experiments.get(id) ?? id;
  return { experiment_id: id, name, artifact_location: "mlflow-artifacts:/", lifecycle_stage: "active" };
}

/** The same in every run, since a script may keep it. */
const experimentId = (name: string): string =>
  name === "Default" ? "0" : String(Number.parseInt(sha256(name).slice(0, 12), 16));

const runFields =
  ({ info, histories, params, tags }: TrackedRun): Fields =>
  (kind, key) => {
    if (kind === "metrics") return histories.get(key)?.latest.value;
    return kind === "attributes" ? info[key as keyof typeof info] : { params, tags }[kind]?.get(key);
  };

const searchExperiments = call(query, (tracker, given) => {
  const fieldsOf =
    (id: string): Fields =>
    (_, key) =>
      key === "name" ? tracker.experiments.get(id) : undefined;
  const { found, next_page_token } = search([...tracker.experiments.keys()].reverse(), fieldsOf, given);
  return { experiments: found.map((id) => experiment(tracker, id)), next_page_token };
});

const text = z.string().optional();
const dataset = z.object({ name, digest: z.string() });

export const calls: Record<string, Call> = {
  ...registryCalls,
  // Newer clients ask which extras the server has, such as uploads in parts. It has none.
  "GET /api/3.0/mlflow/server-info": () => {},
  "POST experiments/search": searchExperiments,
  "GET experiments/search": searchExperiments,
  "POST experiments/create": call({ name }, ({ experiments }, { name }) => {
    experiments.set(experimentId(name), name);
    return { experiment_id: experimentId(name) };
  }),
  "GET experiments/get": call({ experiment_id: name }, (tracker, { experiment_id }) => ({
    experiment: experiment(tracker, experiment_id),
  })),
  // Every name exists: a script may count on an experiment that was made once on its usual server.
  "GET experiments/get-by-name": call({ experiment_name: name }, (tracker, { experiment_name }) => {
    tracker.experiments.set(experimentId(experiment_name), experiment_name);
    return { experiment: experiment(tracker, experimentId(experiment_name)) };
  }),
  "POST experiments/set-experiment-tag": call(pair.shape, (tracker, { key, value }) =>
    tracker.host.record([{ type: "tag", name: `experiment.${key}`, value }]),
  ),

  "POST runs/create": call(
    { experiment_id: name.default("0"), run_name: text, user_id: text, start_time: integer.optional(), tags: pairs },
    (tracker, { tags, ...info }) => ({ run: tracker.createRun(info, tags).describe() }),
  ),
  "GET runs/get": runCall({}, (run) => ({ run: run.describe() })),
  "POST runs/search": call({ ...query, experiment_ids: z.array(name).default([]) }, (tracker, given) => {
    const runs = [...tracker.runs.values()].filter(({ info }) => given.experiment_ids.includes(info.experiment_id));
    const { found, next_page_token } = search(runs.reverse(), runFields, given);
    if (found.length === 0)
      tracker.host.warn("a search of MLflow's runs found none: a script sees only those that it started");
    return { runs: found.map((run) => run.describe()), next_page_token };
  }),
  "POST runs/update": runCall({ status: text, end_time: integer.optional(), run_name: text }, (run, changes) => {
    Object.assign(run.info, changes);
    run.log({ tags: changes.run_name ? [{ key: "mlflow.runName", value: changes.run_name }] : [] });
    return { run_info: run.describeInfo() };
  }),
  "POST runs/log-metric": runCall(metric.shape, (run, point) => run.log({ metrics: [point] })),
  "POST runs/log-parameter": runCall(pair.shape, (run, param) => run.log({ params: [param] })),
  "POST runs/set-tag": runCall(pair.shape, (run, tag) => run.log({ tags: [tag] })),
  "POST runs/log-batch": runCall({ metrics: z.array(metric).default([]), params: pairs, tags: pairs }, (run, batch) =>
    run.log(batch),
  ),
  "POST runs/log-inputs": runCall(
    { datasets: z.array(z.object({ dataset, tags: pairs })).default([]) },
    (run, { datasets }) => {
      const tags = datasets.map(({ dataset: { name, digest }, tags }) => ({
        key: `dataset.${tags.find(({ key }) => key === "mlflow.data.context")?.value ?? name}`,
        value: `${name} (${digest})`,
      }));
      run.log({ tags });
    },
  ),
  "GET metrics/get-history": runCall({ metric_key: name }, (run, { metric_key }) => ({
    metrics: run.histories.get(metric_key)?.points().toArray(),
  })),

  // These two only tie a model to its run, and its files are in the run's artifacts already.
  "POST runs/log-model": runCall({}, () => {}),
  "POST runs/outputs": runCall({}, () => {}),
  "POST logged-models": call(
    { experiment_id: name, name: name.default("model"), source_run_id: text, params: pairs, tags: pairs },
    (tracker, { params, ...given }) => {
      const { source_run_id, experiment_id } = given;
      const run = source_run_id ? tracker.run(source_run_id) : tracker.createRun({ experiment_id }, []);
      const copies = tracker.models.values().filter(({ info }) => info.name === given.name);
      const earlier = copies.filter(({ info }) => info.source_run_id === source_run_id).toArray().length;
      const info = {
        ...given,
        model_id: `m-${crypto.randomUUID().replaceAll("-", "")}`,
        artifact_uri: `${run.artifactUri}/${given.name}${earlier > 0 ? `-${earlier + 1}` : ""}`,
        status: "LOGGED_MODEL_PENDING",
        creation_timestamp_ms: Date.now(),
      };
      return { model: tracker.models.getOrInsert(info.model_id, { info, data: { params } }) };
    },
  ),
  "GET logged-models/ID": call({ model_id: name }, (tracker, { model_id }) => ({ model: tracker.model(model_id) })),
  "PATCH logged-models/ID": call({ model_id: name, status: name }, (tracker, { model_id, status }) => {
    tracker.model(model_id).info.status = status;
    return { model: tracker.model(model_id) };
  }),
  "PATCH logged-models/ID/tags": call({ model_id: name, tags: pairs }, (tracker, { model_id, tags }) => {
    tracker.model(model_id).info.tags.push(...tags);
    return { model: tracker.model(model_id) };
  }),
  "POST logged-models/ID/params": call({ model_id: name, params: pairs }, (tracker, { model_id, params }) => {
    tracker.model(model_id).data.params.push(...params);
  }),
  // The client asks this before it reads a run's artifacts, which is where a model is found here.
  "POST logged-models/search": () => {},
};
