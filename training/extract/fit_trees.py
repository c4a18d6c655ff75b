"""Fits boosted trees to float32 rows on standard input, and prints them as JSON.

A row is its features, then its target and its weight. Usage: fit_trees.py FEATURES PARAMETERS_AS_JSON
"""

import json
import sys

import lightgbm
import numpy

features = int(sys.argv[1])
rows = numpy.frombuffer(sys.stdin.buffer.read(), dtype=numpy.float32).reshape(-1, features + 2)
weights = rows[:, features + 1]
parameters = {
    "objective": "cross_entropy",
    "boost_from_average": False,
    "max_bin": 63,
    "bin_construct_sample_cnt": 30000,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 1,
    "verbose": -1,
    **json.loads(sys.argv[2]),
}
data = lightgbm.Dataset(rows[:, :features].copy(), rows[:, features].copy(), weight=weights / weights.mean())
trees = lightgbm.train(parameters, data).dump_model()["tree_info"]
json.dump([tree["tree_structure"] for tree in trees], sys.stdout)
