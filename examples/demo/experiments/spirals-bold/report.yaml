blocks:
  - type: row
    blocks:
      - { type: runs, title: Training loss, metric: loss }
      - { type: runs, title: Held-out accuracy, metric: accuracy }
