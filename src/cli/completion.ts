// Shell completion. The shell's script hands us the words so far, and we answer from the commands' own definitions.
import { Argument, type Command } from "commander";
import { TrialbookError } from "../system/errors";
import { type CreateProgram, ExperimentArgument, withExamples } from "./command";
import { stdout } from "./output";

// Where we have no answer, each falls back on file names.
const scripts = {
  bash: `_trialbook() {
  local IFS=$'\\n'
  COMPREPLY=($(trialbook completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | while read -r word; do printf '%q\\n' "$word"; done))
}
complete -o default -F _trialbook trialbook`,
  zsh: `_trialbook() {
  local -a found=(\${(f)"$(trialbook completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _trialbook trialbook`,
  fish: `complete -c trialbook -a '(trialbook completion fish -- (commandline -opc)[2..] (commandline -ct | string collect --allow-empty) 2>/dev/null)'`,
};

async function experimentIds(): Promise<string[]> {
  const [{ findProject }, { readCatalog }] = await Promise.all([
    import("../catalog/project/project"),
    import("../catalog/experiments/catalog"),
  ]);
  try {
    const project = findProject(process.cwd());
    return project ? readCatalog(project).experiments.map(({ id }) => id) : [];
  } catch (error) {
    if (error instanceof TrialbookError) return [];
    throw error;
  }
}

async function candidates(createProgram: CreateProgram, before: string[], current: string): Promise<string[]> {
  let command = await createProgram(before.filter((word) => !word.startsWith("-")));
  for (const word of before) command = command.commands.find((child) => child.name() === word) ?? command;
  const help = command.createHelp();
  const flag = command.options.find(({ long, required }) => required && long === before.at(-1));
  if (flag) return flag.long === "--based-on" ? experimentIds() : (flag.argChoices ?? []);
  if (current.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  const [argument] = command.registeredArguments;
  if (argument instanceof ExperimentArgument) return experimentIds();
  return argument?.argChoices ?? help.visibleCommands(command).map((child) => child.name());
}

export function define(command: Command, createProgram: CreateProgram): void {
  withExamples(
    command,
    'eval "$(trialbook completion bash)"    # in ~/.bashrc',
    'eval "$(trialbook completion zsh)"     # in ~/.zshrc, after compinit',
    "trialbook completion fish | source     # in ~/.config/fish/config.fish",
  )
    .addArgument(new Argument("<shell>").choices(Object.keys(scripts)))
    .argument("[words...]", "given by the script: the command line so far")
    .action(async (shell: keyof typeof scripts, words: string[]) => {
      const current = words.pop();
      if (current === undefined) return stdout.line(scripts[shell]);
      for (const word of await candidates(createProgram, words, current))
        if (word.startsWith(current)) stdout.line(word);
    });
}
