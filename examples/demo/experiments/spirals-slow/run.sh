#!/bin/sh
# Trialbook's executable is also a TypeScript runtime, so this needs nothing else installed.
BUN_BE_BUN=1 exec "$TRIALBOOK" lib/spirals.ts
