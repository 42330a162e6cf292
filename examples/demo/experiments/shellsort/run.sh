#!/bin/sh
BUN_BE_BUN=1 exec "$TRIALBOOK" sort.ts
