metric: error
higher_is_better: false
score: score.py # runs after the solution, in the same folder, and writes the score
baseline: baseline.py # a solution to start from, or a known score
output_artifacts: [answer.txt]
time_limit_s: 60

# solution: solution.ts    # a solution in another language
# run: run.py              # starts the solution, if it is a module and not a script
# private: [answers]       # for the scorer alone
# holdout: true            # also score the best candidates with --holdout
# requirements: requirements.txt
# unit_tests: {root: tests, command: ["{python}", -m, unittest, discover, -s, "{tests}"]}
# chart_baselines: {best known: 0}
