// Lints all of our Python with Ruff, and type-checks the client with mypy. With `--write`, Ruff mends what it can.
import { join } from "node:path";
import { pythonWith } from "./python";

const python = pythonWith("ruff==0.17.8", "mypy==2.5.0");
const write = process.argv.includes("--write");
const client = "clients/python";
const checks = [
  ["ruff", "check", "--no-cache", ...(write ? ["--fix"] : []), client],
  ["ruff", "format", "--no-cache", ...(write ? [] : ["--check"]), client],
  ["mypy", "--cache-dir=/dev/null", `--config-file=${client}/pyproject.toml`, `${client}/trialbook`],
];
const cwd = join(import.meta.dir, "..");
for (const check of checks) {
  if (!Bun.spawnSync([python, "-m", ...check], { cwd, stdio: ["ignore", "inherit", "inherit"] }).success)
    process.exit(1);
}
