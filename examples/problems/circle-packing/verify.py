"""Checks a packing and adds up its radii. An invalid one is an error, so that it gets debugged."""

import csv
import itertools
import json
import math
import os
import sys

COUNT = 26
TOLERANCE = 1e-9

with open("submission.csv", newline="") as file:
    circles = [tuple(float(row[column]) for column in "xyr") for row in csv.DictReader(file)]
if len(circles) != COUNT:
    sys.exit(f"submission.csv has {len(circles)} circles, not {COUNT}")
for index, (x, y, r) in enumerate(circles):
    if not all(map(math.isfinite, (x, y, r))) or r < 0:
        sys.exit(f"circle {index} needs a finite centre and a radius of at least 0")
    if r - min(x, y, 1 - x, 1 - y) > TOLERANCE:
        sys.exit(f"circle {index} leaves the square")
for (i, a), (j, b) in itertools.combinations(enumerate(circles), 2):
    overlap = a[2] + b[2] - math.dist(a[:2], b[:2])
    if overlap > TOLERANCE:
        sys.exit(f"circles {i} and {j} overlap by {overlap:.3g}")

radii = [r for _, _, r in circles]
with open(os.environ["HILLCLIMB_RESULT"], "w") as file:
    json.dump({"score": math.fsum(radii), "smallest": min(radii), "largest": max(radii)}, file)
