metric: sidelobe_suppression_db
higher_is_better: true
solution: solution.ts
score: score.ts
baseline: baseline.ts
output_artifacts: [weights.json]
time_limit_s: 10
chart_baselines:
  Dolph-Chebyshev, the optimum: 38.01
