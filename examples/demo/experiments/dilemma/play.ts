// The player meets scripted opponents in the iterated prisoner's dilemma.
import { emit, generator, readParams } from "./lib/trial";

const { strategy, noise, rounds } = await readParams<{ strategy: string; noise: number; rounds: number }>();
const random = generator(Number(process.env.ADB_SEED));

/** Given both sides' earlier moves, whether to cooperate. */
type Strategy = (mine: boolean[], theirs: boolean[]) => boolean;

const strategies: Record<string, Strategy> = {
  "tit-for-tat": (_mine, theirs) => theirs.at(-1) ?? true,
  generous: (_mine, theirs) => (theirs.at(-1) ?? true) || random() < 1 / 3,
  pavlov: (mine, theirs) => mine.at(-1) === theirs.at(-1),
  grudger: (_mine, theirs) => theirs.every(Boolean),
  "two-strikes": (_mine, theirs) => theirs.length < 2 || theirs.slice(-2).some(Boolean),
  suspicious: (_mine, theirs) => theirs.at(-1) ?? false,
  saint: () => true,
  cheat: () => false,
  coin: () => random() < 0.5,
};

const payoff = (mine: boolean, theirs: boolean): number => (theirs ? (mine ? 3 : 5) : mine ? 0 : 1);

function match(opponent: string): { points: number; theirPoints: number; cooperation: number } {
  const [mine, theirs]: [boolean[], boolean[]] = [[], []];
  const move = (from: string, to: string, meant: boolean): boolean => {
    const played = random() < noise ? !meant : meant;
    const content = `I ${played ? "cooperate" : "defect"}${played === meant ? "." : ", by mistake."}`;
    emit("message", { from, to, content, channel: `instance:${opponent}`, meta: { instance_id: opponent } });
    return played;
  };
  for (let round = 0; round < rounds; round++) {
    const own = move("player", opponent, strategies[strategy](mine, theirs));
    theirs.push(move(opponent, "player", strategies[opponent](theirs, mine)));
    mine.push(own);
  }
  const mean = (value: (own: boolean, other: boolean) => number): number =>
    mine.reduce((sum, own, round) => sum + value(own, theirs[round]), 0) / rounds;
  return {
    points: mean(payoff),
    theirPoints: mean((own, other) => payoff(other, own)),
    cooperation: mean((own, other) => Number(own && other)),
  };
}

let total = 0;
for (const [index, opponent] of Object.keys(strategies).entries()) {
  const { points, theirPoints, cooperation } = match(opponent);
  const scores = { points, cooperation, held_own: points >= theirPoints };
  emit("agent.event", { agent: "player", kind: "instance", data: { id: opponent, scores } });
  total += points * rounds;
  emit("metric", { name: "total_points", value: Math.round(total), step: index + 1 });
}
console.log(`${strategy} earned ${Math.round(total)} points against ${Object.keys(strategies).length} opponents`);
