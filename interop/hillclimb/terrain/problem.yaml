metric: height
higher_is_better: true
baseline: baseline.py
holdout: true
