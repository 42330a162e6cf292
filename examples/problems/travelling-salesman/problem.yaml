metric: mean_tour_length
higher_is_better: false
run: run.py
score: score.py
baseline: baseline.py
output_artifacts: [tours.json]
time_limit_s: 20
