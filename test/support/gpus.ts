// A stand-in for nvidia-smi: its selective queries, in the CSV that its manual describes.
import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox";

// Each table's first line names its fields, so any of them can be asked for, in any order.
const SCRIPT = String.raw`#!/bin/sh
state=$(dirname "$0")
if [ -e "$state/broken" ]; then
  echo "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
  exit 9
fi
[ "$2" = --format=csv,noheader,nounits ] || exit 2
case $1 in --query-gpu=*) table=gpus ;; --query-compute-apps=*) table=apps ;; *) exit 2 ;; esac
awk -F '|' -v asked="$(echo "$1" | cut -d= -f2)" '
  NR == 1 {
    for (i = 1; i <= NF; i++) place[$i] = i
    n = split(asked, fields, ",")
    for (i = 1; i <= n; i++) if (!(fields[i] in place)) { print "Field \"" fields[i] "\" is not a valid field to query."; exit 2 }
    next
  }
  { for (i = 1; i <= n; i++) printf "%s%s", $(place[fields[i]]), (i < n ? ", " : "\n") }' "$state/$table"
`;

export const uuidOf = (gpu: number) => `GPU-${gpu}f3c9a1e-52b7-4d08-9c6e-7a1d40b2e85f`;

/** A program on a GPU. One with no name is hidden, as from inside a container. */
export interface GpuProgram {
  gpu: number;
  mib: number | "[N/A]";
  name?: string;
}

/** Puts nvidia-smi on the sandbox's PATH. It fails while `broken` is in `dir`. */
export function standInForGpus(box: Sandbox, count: number, programs: GpuProgram[] = []) {
  const dir = join(box.root, "nvidia");
  const show = (running: GpuProgram[]) => {
    const used = (at: number) => running.reduce((sum, { gpu, mib }) => sum + ((gpu === at && Number(mib)) || 0), 4);
    const gpus = Array.from({ length: count }, (_, at) => `${at}|${uuidOf(at)}|${used(at)}|24564`);
    const apps = running.flatMap(({ gpu, mib, name }, at) => (name ? `${uuidOf(gpu)}|${700 + at}|${name}|${mib}` : []));
    const tables = {
      gpus: ["index|uuid|memory.used|memory.total", ...gpus],
      apps: ["gpu_uuid|pid|process_name|used_memory", ...apps],
    };
    for (const [name, lines] of Object.entries(tables)) {
      box.write({ next: `${lines.join("\n")}\n` }, dir);
      renameSync(join(dir, "next"), join(dir, name));
    }
  };
  show(programs);
  box.write({ "nvidia-smi.sh": SCRIPT }, dir);
  symlinkSync("nvidia-smi.sh", join(dir, "nvidia-smi"));
  box.env.PATH = `${dir}:${box.env.PATH}`;
  return { dir, show };
}
