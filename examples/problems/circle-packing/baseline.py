"""Scatters the circles, then inflates them while pushing apart those that overlap."""

import itertools
import math
import random

from hillclimb import spaces

P = spaces.params({"rounds": 100, "growth": 0.004, "push": 0.3, "layout": 1})
COUNT = 26

scatter = random.Random(P["layout"])
centres = [[scatter.random(), scatter.random()] for _ in range(COUNT)]
radii = [0.05] * COUNT
pairs = list(itertools.combinations(range(COUNT), 2))

for turn in range(P["rounds"]):
    radii = [r + P["growth"] * (1 - turn / P["rounds"]) for r in radii]
    for i, j in pairs:
        gap = math.dist(centres[i], centres[j]) or 1e-12
        overlap = radii[i] + radii[j] - gap
        if overlap > 0:
            for axis in (0, 1):
                shift = (centres[i][axis] - centres[j][axis]) / gap * overlap * P["push"]
                centres[i][axis] += shift
                centres[j][axis] -= shift
            radii[i] = max(0.01, radii[i] - overlap * 0.1)
            radii[j] = max(0.01, radii[j] - overlap * 0.1)
    for i, centre in enumerate(centres):
        radii[i] -= 0.1 * max(0, radii[i] - min(*centre, 1 - centre[0], 1 - centre[1]))
        centre[:] = [min(1 - radii[i], max(radii[i], value)) for value in centre]

# Each circle in turn takes exactly the room that it has, which makes the packing valid.
for i in list(range(COUNT)) * 2:
    x, y = centres[i]
    room = (math.dist(centres[i], centres[j]) - radii[j] for j in range(COUNT) if j != i)
    radii[i] = max(0, min(x, y, 1 - x, 1 - y, *room))

with open("submission.csv", "w") as file:
    file.write("id,x,y,r\n")
    file.writelines(f"{i},{x!r},{y!r},{radii[i]!r}\n" for i, (x, y) in enumerate(centres))
