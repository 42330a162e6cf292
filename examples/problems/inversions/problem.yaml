metric: milliseconds
higher_is_better: false
baseline: baseline.py
output_artifacts: []
time_limit_s: 30
unit_tests:
  root: tests
  command: ["{python}", -m, unittest, discover, -s, "{tests}"]
