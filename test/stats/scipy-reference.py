"""Writes the values that the statistics are tested against.

    pip install scipy && python test/stats/scipy-reference.py > test/stats/scipy-reference.jsonl
"""

import json

import numpy as np
import scipy
from scipy import optimize, stats

random = np.random.default_rng(7)


def write(kind, **fields):
    print(json.dumps({"kind": kind, **fields}))


def draw(n, centre, spread):
    return [float(f"{value:.12g}") for value in random.normal(centre, spread, n)]


def outcome(result):
    return {"p": float(result.pvalue), "ci95": [float(edge) for edge in result.confidence_interval(0.95)]}


write("versions", scipy=scipy.__version__, numpy=np.__version__)

SCALES = [(0, 1), (0.9, 0.004), (1e4, 3), (-2e-7, 1e-8)]
for centre, spread in SCALES:
    for n in [2, 3, 5, 30]:
        a = draw(n, centre, spread)
        interval = stats.ttest_1samp(a, 0).confidence_interval(0.95)
        write("summary", a=a, mean=np.mean(a), sd=np.std(a, ddof=1), ci95=list(interval))
    for n, lead in [(3, 0), (3, 40), (4, 1), (10, 0.001), (10, 2), (25, 6)]:
        a, b = draw(n, centre + lead * spread, spread), draw(n, centre, spread)
        write("paired", a=a, b=b, **outcome(stats.ttest_rel(a, b)))
    for n, m, lead, wider in [(2, 2, 1, 1), (2, 9, 3, 0.01), (3, 20, 0, 10), (7, 5, 2, 1), (20, 20, 8, 2)]:
        a, b = draw(n, centre + lead * spread, spread), draw(m, centre, spread * wider)
        write("welch", a=a, b=b, **outcome(stats.ttest_ind(a, b, equal_var=False)))

a, b = ([int(passed) for passed in random.random(400) < rate] for rate in (0.7, 0.62))
write("paired", a=a, b=b, **outcome(stats.ttest_rel(a, b)))

for effect in [0.1, 0.3, 0.5, 1, 1.5]:
    power = lambda n: stats.nct.sf(stats.t.ppf(0.975, n - 1), n - 1, effect * np.sqrt(n))
    write("power", effect=effect, pairs=int(np.ceil(optimize.brentq(lambda n: power(n) - 0.8, 2, 20 / effect**2))))
