import prettyBytes from "pretty-bytes";
import { isOfPlainExperiment, type RunDetail } from "../../src/query/run/run";
import { REMOVED } from "../../src/runs/upkeep/marks";
import { formatDuration, formatValue, fullValue, plural } from "../../src/text/format";

/** What the workload itself logged, under a title for each kind that it has any of. */
export function loggedFacts({ logged_params, logged_tags }: RunDetail): [string, [string, string][]][] {
  return Object.entries({ "Logged params": logged_params, "Logged tags": logged_tags }).flatMap(([title, values]) =>
    values ? [[title, Object.entries(values).map(([name, value]) => [name, fullValue(value)])]] : [],
  );
}

/** Where a run came from and what it used, as names and values. What is not known is left out. */
export function runFacts(run: RunDetail): [string, string][] {
  const { usage_totals: usage, resources } = run;
  const memory = Number(resources?.max_rss_bytes);
  const calls =
    usage?.llm_calls &&
    `${plural(usage.llm_calls, "call")}, ${usage.input_tokens} tokens in, ${usage.output_tokens} out`;
  const facts: Record<string, string | number | bigint | null | undefined> = {
    Seed: run.seed,
    Replicate: run.replicate,
    Started: run.started_at,
    Duration: run.duration_s === null ? null : formatDuration(Number(run.duration_s)),
    "Exit code": run.exit_code,
    Used: resources && `${formatDuration(resources.cpu_s)} of CPU${memory ? `, ${prettyBytes(memory)}` : ""}`,
    LLM: calls || null,
    Cost: run.cost_usd === null ? null : `$${formatValue(run.cost_usd)}`,
    Events: run.event_count,
    Project: run.project,
    Batch: run.batch,
    "Retry of": run.previous_attempt,
    "Split from": run.split_from,
    GPU: run.gpu,
    "Slurm task": run.slurm_job,
    Condition: run.condition,
    "Imported from": run.origin && `${run.origin.tool} ${run.origin.id}`,
    Source: run.origin
      ? null
      : run.source && `${run.source}${isOfPlainExperiment(run) ? " (run.sh alone; not frozen)" : ""}`,
    Revision: run.fetch_ref,
  };
  return Object.entries(facts).flatMap(([name, value]) => (value == null ? [] : [[name, fullValue(value)]]));
}

export function shownState({ state, reason }: Pick<RunDetail, "state" | "reason">): string {
  return reason === REMOVED ? "removed" : state;
}
