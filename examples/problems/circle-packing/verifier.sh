#!/bin/sh
set -e
"$HILLCLIMB_PYTHON" "$HILLCLIMB_SOLUTION"
exec "$HILLCLIMB_PYTHON" problem/verify.py
