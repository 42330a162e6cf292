"""Goes to the nearest city each time, then reverses short stretches of the tour wherever that saves distance."""

from math import dist

from hillclimb import spaces

P = spaces.params({"outliers_first": 0.0, "stretch": 4, "passes": 1})


def tour(cities):
    bonus = [P["outliers_first"] * dist(city, (0.5, 0.5)) for city in cities]
    order, left = [0], list(range(1, len(cities)))
    while left:
        order.append(min(left, key=lambda city: dist(cities[order[-1]], cities[city]) - bonus[city]))
        left.remove(order[-1])
    for _ in range(P["passes"]):
        for i in range(1, len(order)):
            for j in range(i + 1, min(len(order), i + P["stretch"])):
                a, b, c, d = (cities[order[k % len(order)]] for k in (i - 1, i, j, j + 1))
                if dist(a, c) + dist(b, d) < dist(a, b) + dist(c, d):
                    order[i : j + 1] = reversed(order[i : j + 1])
    return order
