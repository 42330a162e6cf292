// A tree as the subject of a search: agents work in a copy of it, and a candidate is the patch that they leave.
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TreeEdits } from "../../source/tree/copy";
import type { TextFile } from "../../source/tree/patch";
import { writeAtomic } from "../../system/files";
import type { Env } from "../../system/places";
import type { Supervisor } from "../../system/processes/supervisor";
import { Secrets } from "../../system/secrets";
import { selfExecutable } from "../../system/self";
import { listed } from "../../text/format";
import type { TreeFiles } from "../agents/agent";
import { SPOILED } from "../problems/contract";
import { untrustedVariables } from "../problems/prepare";
import { findPython } from "../problems/python";
import { excerpt } from "../problems/untrusted";
import type { EvaluationRequest } from "../problems/workspace";
import { quoted, type SubjectPrompt } from "../prompts/prompts";
import { CANDIDATE_NOTES, MAX_SOLUTION_BYTES } from "../records/layout";
import { PATCH_FILE } from "../records/tree";
import { realPath } from "../sandbox/links";
import type { Confinement } from "../sandbox/reach";
import type { Delivery, Desk, SearchSubject } from "../subject";
import { collectEdits } from "./collect";
import { TreeCommands } from "./commands";
import { type LentCopy, TreeCopies } from "./copies";
import { patchIn, type SearchTree } from "./tree";

const MOST_LISTED = { editable: 100, dropped: 20 };
const MAX_NOTES_BYTES = 100_000;

export interface TreeOptions {
  name: string;
  metric: string;
  /** The caller's, with its secrets. */
  env: Env;
  confine: Confinement | undefined;
}

export async function openTree(tree: SearchTree, options: TreeOptions): Promise<SearchSubject> {
  // Many trees need no Python. One that does may have its packages in a home, which the sandbox hides.
  const python = options.confine && (await findPython("/", options.name, options).catch(() => undefined));
  const subject = new TreeSubject(tree, options, python ? [python.executable, ...python.libraries] : []);
  return {
    solution: PATCH_FILE,
    outputArtifacts: [],
    hasHoldout: false,
    // Code that exists is changed, never drafted anew.
    operators: ["debug", "improve"],
    hasTests: tree.spec.test !== null,
    isConfined: options.confine !== undefined,
    secrets: subject.secrets,
    furnish() {},
    placeBaseline(dir) {
      writeFileSync(join(dir, PATCH_FILE), "");
      return "code";
    },
    // Written anew, since git may read another program's patch otherwise than it is scored.
    placeSeed: (file, dir) =>
      writeAtomic(join(dir, PATCH_FILE), tree.patchOf(tree.editsOf(readFileSync(file, "utf8")))),
    prompt: (_operator, dir, replyOnly) => subject.prompt(dir, replyOnly),
    openDesk: (...given) => subject.openDesk(...given),
    evaluate: (request) => subject.commands.measure(subject.editsFor(request), request),
    test: (request) => subject.commands.test(subject.editsFor(request), request),
    [Symbol.dispose]: () => subject.copies[Symbol.dispose](),
  };
}

class TreeSubject {
  readonly secrets: Secrets;
  readonly commands: TreeCommands;
  readonly copies: TreeCopies;
  private readonly env: Env;
  /** The path in the tree of the file in which an agent says what it did. */
  private readonly notes: string;

  constructor(
    readonly tree: SearchTree,
    private readonly options: TreeOptions,
    python: string[],
  ) {
    const { env: outer, confine, metric } = options;
    const { network, experiment, folder } = tree.spec;
    const TRIALBOOK = selfExecutable(outer);
    const declared = experiment?.secrets ?? [];
    const passed = Object.entries(untrustedVariables(outer, network)).filter(([name]) => !declared.includes(name));
    this.secrets = new Secrets(outer, declared);
    this.env = { PYTHONUNBUFFERED: "1", ...Object.fromEntries(passed), TRIALBOOK };
    this.copies = new TreeCopies(tree, { env: outer, confine, programs: [...python, TRIALBOOK, process.execPath] });
    const withSecrets = { ...this.env, ...Object.fromEntries(declared.map((name) => [name, outer[name]])) };
    this.commands = new TreeCommands(tree, this.copies, metric, withSecrets, this.secrets);
    const isTaken = tree.frozen.entries.has(join(folder, CANDIDATE_NOTES));
    this.notes = join(folder, isTaken ? `trialbook-${CANDIDATE_NOTES}` : CANDIDATE_NOTES);
  }

  private editsIn(dir: string): TreeEdits {
    return this.tree.editsOf(patchIn(dir) ?? "");
  }

  editsFor({ candidateDir, probe }: EvaluationRequest): TreeEdits {
    if (!probe) return this.editsIn(candidateDir);
    const spoiled = (path: string): TextFile => ({
      text: SPOILED,
      executable: this.tree.frozen.text(path)?.executable ?? false,
    });
    return new Map(
      this.tree.editableBy(probe.globs).map((path) => [path, probe.how === "spoil" ? spoiled(path) : undefined]),
    );
  }

  prompt(dir: string, replyOnly: boolean): SubjectPrompt {
    const { tree } = this;
    const { edit, run, test, task, network, experiment } = tree.spec;
    const edits = this.editsIn(dir);
    const paths = tree.editableWith(edits);
    const names = paths.slice(0, MOST_LISTED.editable).map((path) => `- ${tree.shown(path)}`);
    if (paths.length > names.length) names.push(`- and ${paths.length - names.length} more`);
    const whole = (path: string): string =>
      `\`${tree.shown(path)}\`:${quoted(tree.fileWith(edits, path)?.text, Number.POSITIVE_INFINITY) || " empty"}`;
    const values = {
      problem: this.options.name,
      description: task.trim(),
      command: quoted(run),
      command_params: experiment && experiment.params !== "{}" && quoted(experiment.params),
      unit_tests: test && quoted(test),
      globs: edit.map((glob) => `\`${glob}\``).join(", "),
      editable: replyOnly ? paths.map(whole).join("\n\n") : names.join("\n"),
      parent_code: quoted(patchIn(dir)),
      notes: tree.shown(this.notes),
      offline: !network,
    };
    return { template: "edit", timeLimitS: null, values };
  }

  async openDesk(dir: string, supervisor: Supervisor, given: Env): Promise<Desk> {
    const { tree } = this;
    const edits = this.editsIn(dir);
    const lent = await this.copies.lend(edits, supervisor);
    const { confine } = lent;
    const refused: string[] = [];
    const inTree = (shown: string): string => (shown.startsWith("/") ? shown : join(tree.spec.folder, shown));
    const files: TreeFiles = {
      editable: tree.editableWith(edits).map((path) => tree.shown(path)),
      notes: tree.shown(this.notes),
      read: (shown) => tree.fileWith(edits, inTree(shown))?.text,
      write(shown, text) {
        const path = inTree(shown);
        const executable = tree.fileWith(edits, path)?.executable ?? false;
        if (shown === files.notes || tree.mayEdit(path))
          lent.copy.write(path, text === undefined ? text : { text, executable });
        else refused.push(shown);
      },
    };
    return {
      dir: lent.cwd,
      env: lent.redirect({ ...given, ...this.env, ...tree.spec.experiment?.variables, ADB_SEED: "0" }),
      confine: confine && (async (command, needs) => confine(command, needs, true)),
      tree: files,
      deliver: () => this.deliver(lent, dir, refused),
      [Symbol.dispose]: () => lent[Symbol.dispose](),
    };
  }

  private deliver({ copy }: LentCopy, dir: string, refused: string[]): Delivery {
    const collected = collectEdits(this.tree, copy, this.notes);
    const all = [...refused, ...collected.dropped].map((path) => this.secrets.mask(path).slice(0, 200).toWellFormed());
    const dropped = all.slice(0, MOST_LISTED.dropped);
    if (all.length > dropped.length) dropped.push(`and ${all.length - dropped.length} more`);
    const notes = join(copy.dir, this.notes);
    const isReal = copy.isIntact && realPath(notes) === join(realpathSync(copy.dir), this.notes);
    const said = isReal ? excerpt(notes, "start", MAX_NOTES_BYTES) : "";
    if (said) writeFileSync(join(dir, CANDIDATE_NOTES), this.secrets.mask(said));

    const patch = collected.flaw ? "" : this.tree.patchOf(collected.edits);
    const isLarge = Buffer.byteLength(patch) > MAX_SOLUTION_BYTES;
    const flaw = collected.flaw ?? (isLarge ? "its patch is over the limit of 16 MiB" : undefined);
    if (flaw) return { dropped, refused: { status: "buggy", failure: flaw } };
    if (patch === patchIn(dir)) {
      const failure = `it changed no editable file${all.length > 0 ? `, and its changes to ${listed(all, 3)} were dropped` : ""}`;
      return { dropped, refused: { status: "abandoned", failure } };
    }
    writeAtomic(join(dir, PATCH_FILE), patch);
    return { dropped };
  }
}
