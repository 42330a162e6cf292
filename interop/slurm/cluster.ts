// A real one-node Slurm. Its daemons listen on every interface, so they get a network namespace with only loopback.
// They get a pid namespace too: that ends them all at once, and makes the runners look as if on another node.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { testIf } from "../../test/support/needs";
import { executable, type Sandbox } from "../../test/support/sandbox";
import { until } from "../../test/support/until";

export const slurmTest = testIf(
  !!Bun.which("sbatch") && process.getuid?.() === 0,
  "Slurm, and root for its namespaces",
);

export async function startSlurm(box: Sandbox) {
  const dir = join(box.root, "slurm");
  for (const name of ["state", "spool"]) mkdirSync(join(dir, name), { recursive: true });
  writeFileSync(join(dir, "munge.key"), crypto.getRandomValues(new Uint8Array(64)), { mode: 0o600 });
  const node = hostname().split(".")[0];
  const config = `
    ClusterName=test
    SlurmctldHost=${node}(127.0.0.1)
    SlurmUser=root
    AuthInfo=socket=${dir}/munge.sock,cred_expire=5
    StateSaveLocation=${dir}/state
    SlurmdSpoolDir=${dir}/spool
    SlurmctldPidFile=${dir}/ctld.pid
    SlurmdPidFile=${dir}/d.pid
    ProctrackType=proctrack/linuxproc
    TaskPlugin=task/none
    MpiDefault=none
    SlurmdParameters=config_overrides
    SelectType=select/cons_tres
    SelectTypeParameters=CR_CPU
    SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1
    SlurmctldParameters=preempt_send_user_signal
    PreemptType=preempt/partition_prio
    PreemptMode=REQUEUE
    MaxArraySize=4
    KillWait=10
    NodeName=${node} NodeAddr=127.0.0.1 CPUs=2 RealMemory=1000
    PartitionName=main Nodes=${node} Default=YES PriorityTier=1 GraceTime=5
    PartitionName=urgent Nodes=${node} PriorityTier=2
    PartitionName=closed Nodes=${node} State=DOWN`;
  writeFileSync(join(dir, "slurm.conf"), config);
  box.env.SLURM_CONF = join(dir, "slurm.conf");
  box.env.PATH += ":/usr/sbin";
  const daemons = `ip link set lo up && ip addr add 127.0.0.2/8 dev lo
    munged -F --force --key-file=munge.key --socket="$PWD/munge.sock" --pid-file=munge.pid --seed-file=munge.seed &
    until [ -S munge.sock ]; do sleep 0.05; done
    slurmctld -D & slurmd -D & wait`;
  const { child } = box.spawn(
    ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", daemons],
    { cwd: dir },
  );
  // Once it has a child, it is in the new namespace.
  await until(() => readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").trim());

  const entering = ["nsenter", `--net=/proc/${child.pid}/ns/net`];
  const inside = (...command: string[]) => box.spawn([...entering, ...command]).done;
  await until(async () => (await inside("sinfo", "-h", "-p", "main", "-o", "%t")).stdout.trim() === "idle", 60_000);
  const cli = (...args: string[]) => inside(executable, ...args);
  const json = async (...args: string[]) => {
    const { code, stdout, stderr } = await cli(...args, "--json");
    if (code !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  };
  const drained = () => until(async () => (await inside("squeue", "-h", "--all")).stdout === "", 180_000);
  return { entering, inside, cli, json, drained };
}
