params:
  strategy:
    { type: enum, values: [tit-for-tat, generous, pavlov, grudger], default: tit-for-tat, help: How the player moves }
  noise: { type: float, default: 0.05, help: Chance that a move comes out as its opposite }
  rounds: { type: int, default: 20, help: Rounds in a match }
results: { instance/points: max }
sources: [lib]
timeout: 1m
