// The test command: gets the programs that the tests need, then runs them. Arguments go to `bun test`.
import { installPrograms } from "./programs";
import { runTests } from "./run-tests";

installPrograms(["bwrap", "chromium", "git", "python3", "script", "unshare"]);
await runTests(["--timeout=60000", ...process.argv.slice(2)]);
