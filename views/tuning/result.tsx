/** @jsxRuntime automatic */
/** @jsxImportSource preact */
// What a tuning has found, on its batch's page.
import type { JSX } from "preact";
import type { TuningView } from "../../src/app/tuning/show";
import { describeAxis } from "../../src/catalog/workload/space";
import { tunedIn } from "../../src/query/tuning/explored";
import { edgeLines, resultLines } from "../../src/query/tuning/words";
import { fullValue } from "../../src/text/format";
import { RacePicture } from "../compare/race";
import { Card, Command, Facts } from "../parts";
import { LandscapePictures } from "./pictures";

type TunedProps = TuningView & { live: boolean };

function Findings({ steering, result, live }: TunedProps): JSX.Element {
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
  const values = Object.entries(tunedIn(steering.axes, best.params));
  return (
    <Card title={live ? "Best params so far" : "Best params"} id="tuned">
      <div class="stack">
        <Facts rows={values.map(([name, value]) => [name, fullValue(value)])} />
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
