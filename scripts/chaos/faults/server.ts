// SIGKILL of the server, while it starts, launches, reads and tags.
import { waitUntil } from "../../../src/system/wait";
import { timed } from "../../bench/bench";
import { SWEEP, SweepJob } from "../jobs/sweep";
import { type Chaos, World } from "../world";

/** Launches, reads and tags until the server is gone. Each tag that it acknowledged is added to `tagged`. */
async function useServer(world: World, url: string, tagged: [run: string, tag: string][]): Promise<void> {
  const call = async <T>(path: string, body?: object): Promise<T | undefined> => {
    const headers = { authorization: `Bearer ${world.env.TRIALBOOK_TOKEN}`, "content-type": "application/json" };
    const init = body && { method: "POST", headers, body: JSON.stringify(body) };
    const reply = await fetch(`${url}/api/v1${path}`, init).then(
      async (response) => ({ status: response.status, text: await response.text().catch(() => "") }),
      () => undefined,
    );
    // 409: every run of the sweep is completed or live.
    if (reply) world.check(reply.status < 300 || reply.status === 409, `${path} gave ${reply.status}: ${reply.text}`);
    return reply?.text ? JSON.parse(reply.text) : undefined;
  };
  while (await call("/runs", SWEEP)) {
    const run = (await call<{ runs: { id: string }[] }>("/runs?where=state='completed'"))?.runs[0]?.id;
    if (!run) continue;
    await call(`/runs/${run}/series?name=loss`);
    const tag = `t${tagged.length}`;
    if (tagged.length < 40 && (await call(`/runs/${run}/notes`, { add: [tag] }))) tagged.push([run, tag]);
  }
}

export async function killServers(chaos: Chaos, times: number): Promise<void> {
  const serve = ["serve", "--port", "0", "--no-open"];
  await using calm = new World(chaos);
  const startMs = await timed(1, () => calm.serve([chaos.executable, ...serve]));
  for (let kills = 0; kills < times; ) {
    await using world = new World(chaos);
    const job = new SweepJob(world);
    const tagged: [string, string][] = [];
    for (let turn = 0; turn < 3 && kills < times; turn++, kills++) {
      const afterMs = chaos.random() * startMs * 4;
      world.doing = `the server, killed after ${Math.round(afterMs)} ms`;
      const { child, said, done } = world.start(serve);
      const traffic = waitUntil(() => said.stdout.includes("\n") || child.signalCode !== null, 60_000, 2).then(() =>
        said.stdout ? useServer(world, new URL(said.stdout.trim()).origin, tagged) : undefined,
      );
      await Bun.sleep(afterMs);
      child.kill("SIGKILL");
      const [{ killed, stderr }] = await Promise.all([done, traffic]);
      world.check(killed, `it had ended by itself: ${stderr}`);
      world.count("SIGKILLs");
      await job.audit();
    }
    await job.finish();
    const server = await world.serve([chaos.executable, ...serve]);
    const listed = JSON.parse(await server.get("/api/v1/runs"));
    job.checkListed(listed);
    const runs: { id: string; state: string; tags: string[] }[] = listed.runs;
    for (const { id, state } of runs) world.check(state === "completed", `${id} did not outlive the server: ${state}`);
    for (const [run, tag] of tagged) {
      world.check(runs.find(({ id }) => id === run)?.tags.includes(tag), `${run} lost the tag ${tag}`);
    }
  }
}
