metric: sum_of_radii
higher_is_better: true
baseline: baseline.py
output_artifacts: [submission.csv]
time_limit_s: 120
chart_baselines:
  best known: 2.63598
