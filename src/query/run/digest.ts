// What a run's record would say, from its events: for a run that has not ended, or that another tool wrote.
import type { Folded } from "../../runs/events/follower";
import { Follower } from "../../runs/events/follower";
import { numeric, Tally } from "../../runs/events/tally";
import type { JsonObject } from "../../system/formats/json";
import { isObject } from "../../system/formats/json";

interface Totals {
  tally: Tally;
  /** From `run.start` and `run.end`: ADB keeps the fingerprint and the exit code in the stream alone. */
  env?: JsonObject;
  exitCode?: number;
}

export type Digest = Totals & Pick<Folded<Totals>, "damage" | "torn">;

const totals = new Follower<Totals>({
  start: () => ({ tally: new Tally() }),
  add(state, { event }, known) {
    if (known) state.tally.add(known);
    else if (event.type === "run.start" && isObject(event.env)) state.env ??= event.env;
    else if (event.type === "run.end") state.exitCode = numeric(event.exit_code);
  },
  bytesOf: ({ tally }) => 2000 + 250 * tally.size,
});

export async function digestOf(runDir: string): Promise<Digest> {
  const { state, damage, torn } = await totals.of(runDir);
  return { ...state, damage, torn };
}
