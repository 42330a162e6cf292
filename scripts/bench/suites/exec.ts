// `exec` in a large repository.
import { type Bench, timed } from "../bench";

export async function measure(bench: Bench): Promise<void> {
  const files = Array.from({ length: 100_000 }, (_, at) => [`lib/${at % 1000}/m${at}.py`, "x = 1\n"]);
  bench.write({ ...Object.fromEntries(files), "train.sh": ":\n" });
  const commit = "git init -q && git add . && git -c user.name=b -c user.email=b@localhost -c gc.auto=0 commit -qm one";
  bench.exec(["sh", "-c", commit]);
  const row = async (work: string): Promise<void> => {
    const floor = await timed(7, () => bench.exec(["git", "status"]));
    const value = await timed(7, () => bench.cli("exec", "--", "sh", "train.sh"));
    bench.row({ work, value, unit: "ms", target: 2 * floor, beside: ["`git status`", floor] });
  };
  await row("`exec` in a repository of 100,000 files, the whole command");
  bench.write({ "lib/1/m1.py": "x = 2\n", "new/model.py": "y = 1\n", "new.yaml": "lr: 1\n" });
  await row("The same with a changed file and two untracked ones");
}
