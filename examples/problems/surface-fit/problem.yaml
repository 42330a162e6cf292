metric: rmse
higher_is_better: false
run: run.py
score: score.py
private: [private]
holdout: true
holdout_inputs: [holdout]
baseline: baseline.py
output_artifacts: [predictions.json]
time_limit_s: 30
chart_baselines:
  noise in the data: 0.1
