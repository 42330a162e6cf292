import random


def cities(seed):
    source = random.Random(seed)
    return [(source.random(), source.random()) for _ in range(200)]


MAPS = {f"map-{seed}": cities(seed) for seed in range(1, 6)}
