params:
  lr: { type: float, default: 0.03, help: Step size }
  hidden: { type: int, default: 24, help: Units in the hidden layer }
  epochs: { type: int, default: 600, help: Passes over the training points }
  pause: { type: float, default: 0.2, help: Seconds to rest after each epoch }
results: { accuracy: max, loss: min }
sources: [lib]
timeout: 5m
