import json
import os
import runpy

from maps import MAPS

tour = runpy.run_path(os.environ["HILLCLIMB_SOLUTION"])["tour"]
with open("tours.json", "w") as file:
    json.dump({name: list(tour(list(cities))) for name, cities in MAPS.items()}, file)
