params:
  lr: { type: float, default: 0.03, help: Step size }
  hidden: { type: int, default: 4, help: Units in the hidden layer }
  epochs: { type: int, default: 600, help: Passes over the training points }
results: { accuracy: max, loss: min }
sources: [lib]
timeout: 5m
