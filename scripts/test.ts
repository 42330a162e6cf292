// The test command: gets the programs that the tests need, then runs them. Arguments go to `bun test`.
import { availableParallelism } from "node:os";
import { installPrograms } from "./programs";
import { runTests } from "./run-tests";

installPrograms(["bwrap", "chromium", "git", "python3", "script", "unshare"]);
// Tests spend much of their time waiting on other processes, so there is a worker more than there are cores.
const workers = Math.min(8, availableParallelism() + 1);
// Those that drive each page in Chromium are slow, and run only when they are named.
const chosen = process.argv.length > 2 ? process.argv.slice(2) : ["--path-ignore-patterns=test/pages/**"];
await runTests(["--timeout=120000", `--parallel=${workers}`, ...chosen]);
