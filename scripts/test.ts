// The test command: gets the programs that the tests need, then runs them. Arguments go to `bun test`.
import { installPrograms } from "./programs";

installPrograms(["bwrap", "chromium", "git", "python3", "script", "unshare"]);
const tests = Bun.spawn([process.execPath, "test", "--timeout=60000", ...process.argv.slice(2)], {
  stdio: ["inherit", "inherit", "inherit"],
});
process.exit(await tests.exited);
