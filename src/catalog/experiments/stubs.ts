// The files that a new experiment starts with.

export function notesTemplate(title: string): string {
  return `# ${title}\n\n## Question\n\n## Method\n\n## Findings\n`;
}

const NOT_WRITTEN_YET = `echo "run.sh is still the stub: replace it with your workload" >&2
exit 1
`;

export const FROZEN_RUN_SH = `#!/bin/sh
# Runs in a fresh copy of this folder. Declare params in workload.yaml.
#
# Read params from $TRIALBOOK_PARAM_<NAME>, or as JSON from stdin. The seed is $ADB_SEED.
# Report a metric by printing a line of JSON.
#
# In sh:
#   echo "learning rate: $TRIALBOOK_PARAM_LR"
#   "$TRIALBOOK" emit metric loss 0.25 --step 1
#
# In Python, with \`exec python3 train.py\` here:
#   import json, os, sys
#   params, seed = json.load(sys.stdin), int(os.environ["ADB_SEED"])
#   print(json.dumps({"type": "metric", "name": "loss", "value": 0.25, "step": 1}))
set -eu

${NOT_WRITTEN_YET}`;

export const PLAIN_RUN_SH = `#!/bin/sh
# Runs in this folder, with your environment. The seed is $ADB_SEED.
# Report a metric by printing a line of JSON:
#   echo '{"type": "metric", "name": "loss", "value": 0.25, "step": 1}'
set -eu

${NOT_WRITTEN_YET}`;

export const WORKLOAD_YAML = `# Every key is optional.

# params:                  # change one with --set lr=0.1
#   epochs: 20
#   lr: {type: float, default: 0.01, help: Step size}
# results: {loss: min}     # headline metrics, and which way is better
# args: flags              # also pass --name=value to run.sh
# seed_flag: --seed        # and the seed
# capture: {auto: true}    # record what the script logs or prints
# sources: [src]           # project paths to freeze with this folder
# inputs: [data/train.csv] # project paths to hash and link
# env: [HF_*]              # variables to pass through
# secrets: [OPENAI_API_KEY]
# timeout: 2h
`;
