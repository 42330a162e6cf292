"""Just enough of the hillclimb package for a solution to read its params."""
