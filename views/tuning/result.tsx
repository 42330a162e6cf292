/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// What a tuning has found, on its batch's page.
import type { JSX } from "preact";
import type { TuningView } from "../../src/app/tuning/show";
import { describeAxis, rangeText } from "../../src/catalog/workload/space";
import { typedValue, typedValues } from "../../src/query/run/command";
import { tunedIn } from "../../src/query/tuning/explored";
import { edgeLines, resultLines } from "../../src/query/tuning/words";
import type { JsonObject } from "../../src/system/formats/json";
import { fullValue } from "../../src/text/format";
import { address } from "../addresses";
import { RacePicture } from "../compare/race";
import { Card, Command, Facts } from "../parts";
import { LandscapePictures } from "./pictures";

type TunedProps = TuningView & { live: boolean };

const formFields = (params: JsonObject): Record<string, string> =>
  Object.fromEntries(Object.entries(params).map(([name, value]) => [`param.${name}`, typedValue(value)]));

/** The launch form, filled in with the same tuning. */
function tuneAgain({
  experiment,
  steering: { axes, set, metric, goal, max_runs, budget_s, stop_early },
}: TuningView): string {
  const ranges = axes.map((axis) => [
    `param.${axis.name}`,
    "values" in axis ? typedValues(axis.values) : rangeText(axis),
  ]);
  const limit = budget_s ? { budget: `${budget_s}s` } : { max_runs };
  const space = { ...formFields(set), ...Object.fromEntries(ranges), grid: axes.map(({ name }) => name) };
  return address("launch", { experiment, mode: "tune", ...space, metric, goal, ...limit, stop_early });
}

function Findings(props: TunedProps): JSX.Element {
  const { experiment, steering, result, live } = props;
  const { best, command } = result;
  if (!best || !command) {
    return (
      <Card title={live ? "Exploring" : "Its exploring did not end"} id="tuned">
        <p class="muted">
          {steering.axes.map(describeAxis).join("; ")}. The best will then be measured on fresh seeds.
        </p>
      </Card>
    );
  }
  const tuned = tunedIn(steering.axes, best.params);
  const onward = (
    <span>
      <a class="button" href={tuneAgain(props)}>
        Tune again…
      </a>{" "}
      <a class="button" href={address("launch", { experiment, ...formFields({ ...steering.set, ...tuned }) })}>
        Run them…
      </a>
    </span>
  );
  return (
    <Card title={live ? "Best params so far" : "Best params"} id="tuned" aside={!live && onward}>
      <div class="stack">
        <Facts rows={Object.entries(tuned).map(([name, value]) => [name, fullValue(value)])} />
        <p>{resultLines(result).join(" ")}</p>
        {edgeLines(result).map((line) => (
          <p class="notice warn">{line}</p>
        ))}
        <Command text={command} />
      </div>
    </Card>
  );
}

export function Tuned(props: TunedProps): JSX.Element {
  const { landscape, result } = props;
  return (
    <div class="stack" id="tuning">
      <Findings {...props} />
      {result.comparison && <RacePicture comparison={result.comparison} />}
      {landscape && <LandscapePictures landscape={landscape} best={result.best} />}
    </div>
  );
}
