params:
  size: { type: int, default: 5000, help: How many numbers to sort }
results: { comparisons: min }
sources: [lib]
