// Stand-ins for Slurm's commands, from their manuals. The real ones are in interop/slurm.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox";

/** Of several clusters, the first is chosen. Each has a queue of its own. */
const CLUSTER = `cluster=$(printf '%s\\n' "$@" | sed -n 's/^--clusters=\\([^,]*\\).*/\\1/p' | tail -1)`;

const SBATCH = `#!/bin/sh
state=$(dirname "$0")
job=1
until (set -C; : > "$state/job-$job") 2> /dev/null; do job=$((job + 1)); done
cat > "$state/job-$job"
printf '%s\\n' "$@" > "$state/flags-$job"
name=$(sed -n 's/^--job-name=//p' "$state/flags-$job")
last=$(sed -n 's/^--array=0-\\([0-9]*\\).*/\\1/p' "$state/flags-$job")
${CLUSTER}
for task in $(seq 0 "$last"); do echo "$name|\${job}_$task|PENDING|Resources"; done >> "$state/queue$cluster"
echo "$job\${cluster:+;$cluster}"
`;

const SQUEUE = `#!/bin/sh
state=$(dirname "$0")
touch "$state/asked"
while [ -e "$state/hold" ]; do sleep 0.02; done
${CLUSTER}
[ -z "$cluster" ] || echo "CLUSTER: $cluster"
cat "$state/queue$cluster"
`;

const SCANCEL = `#!/bin/sh
${CLUSTER}
for id; do
  case $id in [0-9]*) sed -i -E "s/([|]$id(_[0-9]+)?[|])PENDING/\\1CANCELLED/" "$(dirname "$0")/queue$cluster" ;; esac
done
`;

/** Puts them on the sandbox's PATH, ahead of any real ones. Tasks stay pending until `runTask`; squeue hangs while `hold` is in `dir`. */
export function standInForSlurm(box: Sandbox) {
  const dir = join(box.root, "slurm");
  box.write(
    { "sbatch.sh": SBATCH, "squeue.sh": SQUEUE, "scancel.sh": SCANCEL, "scontrol.sh": "#!/bin/sh\n", queue: "" },
    dir,
  );
  for (const name of ["sbatch", "squeue", "scancel", "scontrol"]) symlinkSync(`${name}.sh`, join(dir, name));
  box.env.PATH = `${dir}:${box.env.PATH}`;
  return {
    dir,
    flags: (job: number) => readFileSync(join(dir, `flags-${job}`), "utf8").split("\n"),
    runTask: (job: number, task: number) =>
      box.spawn(["sh", join(dir, `job-${job}`)], {
        env: { SLURM_ARRAY_JOB_ID: String(job), SLURM_ARRAY_TASK_ID: String(task) },
      }).done,
  };
}
