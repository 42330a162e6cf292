import json
import math
import os
import sys

split = "holdout" if "--holdout" in sys.argv else "validation"
with open(f"problem/private/{split}.txt") as file:
    heights = [float(line) for line in file]
with open("predictions.json") as file:
    predictions = json.load(file)
if len(predictions) != len(heights):
    sys.exit(f"there are {len(predictions)} predictions for {len(heights)} points")

with open(os.environ["HILLCLIMB_RESULT"], "w") as file:
    json.dump({"score": math.dist(predictions, heights) / math.sqrt(len(heights))}, file)
