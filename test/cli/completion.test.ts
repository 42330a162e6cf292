import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { executable, Sandbox } from "../support/sandbox";

test.each([
  [["com"], ["compare", "completion"]],
  [
    ["run", "--re"],
    ["--replicates", "--resume", "--rev"],
  ],
  [["run", ""], ["two\\ words"]],
  [
    ["run", "x", "--on", ""],
    ["local", "slurm"],
  ],
  [
    ["search", "pr"],
    ["promote", "prompts", "prune"],
  ],
  [["run", "x", "--sweep", ""], []],
])("bash completes %p to %p", async (words, expected) => {
  const box = new Sandbox();
  box.experiment("two words", ":");
  const script = `eval "$(trialbook completion bash)"; COMP_WORDS=(trialbook "$@"); COMP_CWORD=$#; _trialbook; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const env = { PATH: `${dirname(executable)}:${box.env.PATH}` };
  const { stdout } = await box.spawn(["bash", "-c", script, "bash", ...words], { env }).done;
  expect(stdout.split("\n").filter(Boolean).sort()).toEqual(expected);
});
