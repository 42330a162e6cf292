"""Writes the score to $HILLCLIMB_RESULT. For an invalid answer, exit with an error that says what is wrong."""

import json
import os

with open("answer.txt") as file:
    answer = float(file.read())

with open(os.environ["HILLCLIMB_RESULT"], "w") as file:
    json.dump({"score": abs(answer**3 - 10)}, file)
