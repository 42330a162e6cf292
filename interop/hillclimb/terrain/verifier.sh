#!/bin/sh
set -e
"$HILLCLIMB_PYTHON" "$HILLCLIMB_SOLUTION"
[ "$HILLCLIMB_SPLIT" = holdout ] && top=199 || top=200
awk -F, -v top=$top 'NR == 2 { printf "%.9f", top - ($1 - 1) ^ 2 - ($2 + 2) ^ 2 }' submission.csv > "$HILLCLIMB_RESULT"
