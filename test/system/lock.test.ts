import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "../../src/system/ownership/lock";
import { Sandbox } from "../support/sandbox";
import { until } from "../support/until";

test("a lock has one holder, survives junk in its file, and is free once its holder is killed", async () => {
  const box = new Sandbox();
  const path = join(box.root, "a.lock");
  writeFileSync(path, "junk".repeat(500));
  const code = `const { tryLock } = await import(process.argv[1]); console.log(!!tryLock(process.argv[2])); Bun.gc(true); await Bun.sleep(1e6)`;
  const holder = box.spawn([
    process.execPath,
    "-e",
    code,
    join(import.meta.dir, "../../src/system/ownership/lock.ts"),
    path,
  ]);
  await until(() => holder.output.stdout === "true\n");
  expect(tryLock(path)).toBeUndefined();
  holder.child.kill("SIGKILL");
  await holder.done;
  using mine = tryLock(path);
  expect([mine === undefined, tryLock(path)]).toEqual([false, undefined]);
});
