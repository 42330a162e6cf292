blocks:
  - type: markdown
    source: method.md
  - type: line
    title: Points a round, by the percentage of moves misplayed
    source: results/sweep.csv
    x: noise_percent
    y: [tit_for_tat, generous]
