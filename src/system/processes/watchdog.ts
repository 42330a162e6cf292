// A shell process that outlives us by a moment, to kill our jobs if we die without doing so ourselves.
import { closeSync, constants, openSync, writeSync } from "node:fs";
import { openFifo, TOOLS_PATH } from "./fifo";
import { JOB_MARK } from "./job-processes";

// Reads "+ GROUP" and "- GROUP" lines. Its input ends when we exit, however that happens.
// One look at /proc misses a process that is being born or changing its program, so it looks until three find nothing.
const SCRIPT = `
trap '' HUP INT TERM
groups=' '
while read -r sign group; do
  case $sign in
    +) groups="$groups$group " ;;
    -) case $groups in *" $group "*) groups="\${groups%% $group *} \${groups#* $group }" ;; esac ;;
  esac
done
for group in $groups; do kill -9 "-$group"; done
looks=0 quiet=0
while [ "$groups" != ' ' ] && [ $((quiet += 1)) -le 3 ] && [ $((looks += 1)) -le 100 ]; do
  for file in $(grep -lz "^${JOB_MARK}=$1" /proc/[0-9]*/environ); do
    file=\${file#/proc/} quiet=0
    kill -9 "\${file%/environ}"
  done
  sleep 0.01
done
rm -rf "$2"
`;

/**
 * Starts every job. The job reports its own group on descriptor 3 before it becomes the real program,
 * and holds the watchdog's input open until then, so there is no moment at which our death would orphan it.
 */
export const REGISTER_AND_EXEC = ["/bin/sh", "-c", 'echo "+ $$" >&3; exec "$@" 3>&-', "trialbook"];

export class Watchdog {
  /** Give this to a job as its descriptor 3. */
  readonly fd: number;
  private readonly keepOpen: number;

  /** Jobs are those whose mark starts with `markPrefix`. `scratch` is removed at the end. */
  constructor(fifo: string, markPrefix: string, scratch: string) {
    // Our own read end stays open, so that a write cannot fail even if someone kills the watchdog.
    ({ read: this.keepOpen, write: this.fd } = openFifo(fifo));
    const input = openSync(fifo, constants.O_RDONLY);
    Bun.spawn(["/bin/sh", "-c", SCRIPT, "trialbook-watchdog", markPrefix, scratch], {
      cwd: "/",
      env: { PATH: TOOLS_PATH },
      detached: true,
      stdio: [input, "ignore", "ignore"],
    }).unref();
    closeSync(input);
  }

  /** Call once a group is empty: its number may then go to someone else's. */
  forget(group: number): void {
    writeSync(this.fd, `- ${group}\n`);
  }

  close(): void {
    closeSync(this.fd);
    closeSync(this.keepOpen);
  }
}
