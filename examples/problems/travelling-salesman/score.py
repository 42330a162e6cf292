import json
import math
import os
import statistics
import sys

from maps import MAPS

with open("tours.json") as file:
    tours = json.load(file)
lengths = {}
for name, cities in MAPS.items():
    order = tours[name]
    if sorted(order) != list(range(len(cities))):
        sys.exit(f"the tour of {name} does not visit each city exactly once")
    lengths[name] = math.fsum(math.dist(cities[order[i - 1]], cities[city]) for i, city in enumerate(order))

with open(os.environ["HILLCLIMB_RESULT"], "w") as file:
    json.dump({"score": statistics.fmean(lengths.values()), "instances": lengths}, file)
