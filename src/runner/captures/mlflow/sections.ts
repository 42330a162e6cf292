// Where in our one run each MLflow run is recorded. A section is an MLflow run with its continuations, under one prefix.
import type { KnownEvent } from "../../../runs/events/vocabulary";
import type { CapturedRun } from "../capture";

/** Events with no prefix yet. A metric with no step gets the next. */
export interface SectionEntry {
  events: Extract<KnownEvent, { type: "metric" | "param" | "tag" | "artifact" }>[];
  /** When they came, if that was not now. */
  time?: number;
}

/** What is needed of an MLflow run to place it. */
export interface Placeable {
  info: { run_name?: string };
  parentId: string | undefined;
  params: ReadonlyMap<string, string>;
  section: RunSection | undefined;
}

export class RunSection {
  readonly runs: Placeable[] = [];
  private readonly steps = new Map<string, number>();

  constructor(
    readonly prefix: string,
    private readonly write: CapturedRun["record"],
    /** Set if what it records is wanted again. */
    readonly entries: SectionEntry[] | undefined,
  ) {}

  get first(): Placeable {
    return this.runs[0] as Placeable;
  }

  get hasMetrics(): boolean {
    return this.steps.size > 0;
  }

  record({ events, time }: SectionEntry): void {
    for (const event of events) {
      if (event.type !== "metric") continue;
      event.step ??= (this.steps.get(event.name) ?? -1) + 1;
      this.steps.set(event.name, event.step);
    }
    this.entries?.push({ events, time: time ?? Date.now() });
    this.write(
      events.map((event) => ({ ...event, name: this.prefix + event.name })),
      time,
    );
  }
}

const SPLIT = "To compare them as runs of their own, pass --mlflow-split, or set capture: {mlflow: {split: true}}";

export class Sections {
  readonly all = new Map<string, RunSection>();
  private latestOuter: RunSection | undefined;
  private lateParams = false;

  constructor(
    private readonly write: CapturedRun["record"],
    private readonly split: boolean,
  ) {}

  /** The section that it goes on with: an outer run with no name and no other params continues the one before it. */
  continuedBy(run: Placeable): RunSection | undefined {
    const earlier = this.latestOuter;
    if (!earlier || run.parentId || run.info.run_name) return undefined;
    return this.fits(run, earlier) ? earlier : undefined;
  }

  place(run: Placeable): RunSection {
    const { section } = run;
    if (section && (section.first === run || this.fits(run, section))) return section;
    if (section) this.lateParams = true;
    const placed = (section ? undefined : this.continuedBy(run)) ?? this.add(run);
    placed.runs.push(run);
    return placed;
  }

  /** What the user should know, once the workload has ended. */
  warnings(): string[] {
    const measured = [...this.all.values()].filter(({ hasMetrics }) => hasMetrics);
    const plain = this.all.get("");
    const outer = measured.filter(({ prefix, first }) => prefix !== "" && !first.parentId);
    const hidden = this.split ? [] : plain?.hasMetrics ? outer : measured;
    const headline = plain?.hasMetrics ? "The headline is the first one's alone, and the others'" : "Their";
    const merged = measured.find(({ runs }) => runs.length > 2);
    return [
      hidden.length > 0 &&
        `the script started several MLflow runs. ${headline} metrics are under names such as ${hidden[0]?.prefix}. ${SPLIT}`,
      merged &&
        `${merged.runs.length} MLflow runs with no name or params of their own were taken for one. To keep them apart, give each a run_name`,
      this.lateParams &&
        "an MLflow run with no name logged its params late, so its first metrics are mixed with those of the run before it. Give it a run_name",
    ].filter((warning) => typeof warning === "string");
  }

  /** Where runs are split, one that repeats the params is a repetition. */
  private fits({ params }: Placeable, { first }: RunSection): boolean {
    return params.entries().every(([key, value]) => !this.split && first.params.get(key) === value);
  }

  /** The first outer run's names are recorded as they are. Any other's go under its own name, so that none is overwritten. */
  private add({ parentId, info }: Placeable): RunSection {
    let prefix = "";
    if (this.split || parentId || this.all.has("")) {
      const name = info.run_name?.replace(/[/\0]|^\.+$/g, "_").slice(0, 60);
      prefix = `${name || "run-1"}/`;
      for (let copy = 2; this.all.has(prefix); copy++) prefix = `${name || "run"}-${copy}/`;
    }
    const section = new RunSection(prefix, this.write, this.split ? [] : undefined);
    this.all.set(prefix, section);
    if (!parentId) this.latestOuter = section;
    return section;
  }
}
