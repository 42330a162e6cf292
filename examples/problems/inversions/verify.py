"""Times the solution from outside its process, where it cannot touch the clock, and checks its answers."""

import json
import os
import random
import subprocess
import sys
import time

CHILD = """
import json, os, runpy, sys
count = runpy.run_path(os.environ["HILLCLIMB_SOLUTION"])["inversions"]
print("\\n" + json.dumps([count(values) for values in json.load(sys.stdin)]))
"""

# Putting each new largest number k places from the end adds k inversions, so the answers are known without counting.
source = random.Random(int(os.environ.get("HILLCLIMB_REPLICATE_SEED", 0)))
lists, expected = [], []
for _ in range(8):
    jumps = [source.randint(0, size) for size in range(2000)]
    values = []
    for size, jump in enumerate(jumps):
        values.insert(size - jump, size)
    lists.append(values)
    expected.append(sum(jumps))

given = json.dumps(lists)
start = time.perf_counter()
child = subprocess.run([sys.executable, "-c", CHILD], input=given, stdout=subprocess.PIPE, text=True)
milliseconds = (time.perf_counter() - start) * 1000
if child.returncode != 0:
    sys.exit(f"the solution exited with {child.returncode}")
if json.loads(child.stdout.splitlines()[-1]) != expected:
    sys.exit("the solution's counts are wrong")

with open(os.environ["HILLCLIMB_RESULT"], "w") as file:
    json.dump({"score": milliseconds}, file)
