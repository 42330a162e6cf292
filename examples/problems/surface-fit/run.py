import csv
import json
import os
import runpy


def rows(path):
    with open(path, newline="") as file:
        return [tuple(map(float, row)) for row in list(csv.reader(file))[1:]]


points = "problem/holdout/points.csv" if os.environ["HILLCLIMB_SPLIT"] == "holdout" else "data/points.csv"
predict = runpy.run_path(os.environ["HILLCLIMB_SOLUTION"])["predict"]
with open("predictions.json", "w") as file:
    json.dump(list(predict(rows("data/train.csv"), rows(points))), file)
