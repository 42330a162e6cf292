"""Averages the nearest samples, giving less weight to those further away."""

from math import dist

from hillclimb import spaces

P = spaces.params({"neighbours": 30, "falloff": 0.5})


def predict(samples, points):
    for point in points:
        nearest = sorted((dist(point, (x, y)), height) for x, y, height in samples)[: P["neighbours"]]
        weights = [(gap + 0.01) ** -P["falloff"] for gap, _ in nearest]
        yield sum(weight * height for weight, (_, height) in zip(weights, nearest)) / sum(weights)
