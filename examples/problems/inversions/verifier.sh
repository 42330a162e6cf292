#!/bin/sh
exec "$HILLCLIMB_PYTHON" problem/verify.py
