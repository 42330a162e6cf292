# hillclimb's toy agent reads its range from a file of this name.
DOMAIN = (-5.0, 5.0)
