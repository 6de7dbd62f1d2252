import { currentNotebook, formatCount, formatDuration, type Notebook } from "#base";
import type { EngineEvent, StageId } from "#plan";
import type { Settings } from "#settings";
import type { StageInfo, StatusTracker } from "../context/status-tracker.ts";
import { clip } from "./shown.ts";
import { StatusLines } from "./status-lines.ts";

/** A job that ends sooner prints nothing. */
const FIRST_BAR_MS = 500;
const REDRAW_MS = 200;
const MAX_STAGES_SHOWN = 5;
const BAR_WIDTH = 20;
const NOTEBOOK_COLUMNS = 120;

/** Such as "120/400 tasks, 35/s, 8.0 s left". */
function figuresOf({ numCompletedTasks: done, numTasks, numFailedTasks }: StageInfo, elapsedMs: number): string {
  const figures = [`${formatCount(done)}/${formatCount(numTasks)} tasks`];
  if (numFailedTasks > 0) figures.push(`${formatCount(numFailedTasks)} failed`);
  if (done > 0) {
    const perSecond = (done * 1000) / elapsedMs;
    figures.push(`${perSecond < 10 ? Number(perSecond.toPrecision(2)) : formatCount(perSecond)}/s`);
    figures.push(`${formatDuration(Math.ceil((numTasks - done) / perSecond) * 1000)} left`);
  }
  return figures.join(", ");
}

function barOf({ numCompletedTasks, numActiveTasks, numTasks }: StageInfo): string {
  const cells = (tasks: number): number => Math.min(BAR_WIDTH, (tasks / numTasks) * BAR_WIDTH);
  const done = "█".repeat(Math.floor(cells(numCompletedTasks)));
  return done.padEnd(Math.ceil(cells(numCompletedTasks + numActiveTasks)), "▒").padEnd(BAR_WIDTH, "·");
}

/** A file's name may hold control characters, or wide ones that would wrap the line. */
const printable = (text: string): string => text.replace(/[^ -~\u00a1-\u052f]/gu, "?");

type Lines = Pick<StatusLines, "columns" | "show" | "erase" | "close">;

function linesIn(notebook: Notebook): Lines {
  const erase = (): void => notebook.showProgress([]);
  return { columns: NOTEBOOK_COLUMNS, show: lines => notebook.showProgress(lines), erase, close: erase };
}

/** Shows running stages: as bars on a terminal or in a notebook, and elsewhere as a plain line now and then. */
export class Progress {
  readonly #status: StatusTracker;
  readonly #lines?: Lines;
  readonly #logIntervalMs: number;
  /** When each running stage started its first task. */
  readonly #startedMs = new Map<StageId, number>();
  #timer?: NodeJS.Timeout;

  constructor(status: StatusTracker, settings: Settings) {
    this.#status = status;
    this.#logIntervalMs = settings["hibana.progress.logInterval"];
    const canDraw = process.stderr.isTTY && process.env.TERM !== "dumb";
    const notebook = currentNotebook();
    if (notebook) this.#lines = linesIn(notebook);
    else if (canDraw) this.#lines = new StatusLines(process.stderr, [process.stdout]);
  }

  /** Must hear of each event after the status tracker has. */
  observe(event: EngineEvent): void {
    if (event.type === "task-started") {
      if (!this.#startedMs.has(event.stage)) this.#startedMs.set(event.stage, performance.now());
    } else if (event.type === "stage-ended") this.#startedMs.delete(event.stage);
    else if (event.type === "job-started")
      this.#timer ??= this.#after(this.#lines ? FIRST_BAR_MS : this.#logIntervalMs);
    else if (event.type === "job-ended" && this.#status.getActiveJobIds().length === 0) this.#rest();
  }

  stop(): void {
    this.#rest();
    this.#lines?.close();
  }

  #rest(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#startedMs.clear();
    this.#lines?.erase();
  }

  #after(delayMs: number): NodeJS.Timeout {
    return setTimeout(() => this.#report(), delayMs).unref();
  }

  #report(): void {
    const running = this.#status.getActiveStageIds().filter(id => this.#startedMs.has(id));
    const stages = running.slice(0, MAX_STAGES_SHOWN).map(id => {
      const stage = this.#status.getStageInfo(id)!;
      const figures = figuresOf(stage, performance.now() - this.#startedMs.get(id)!);
      return { id, bar: barOf(stage), figures, name: printable(stage.name) };
    });
    const lines = this.#lines;
    if (lines) {
      const bars = stages.map(({ id, bar, figures, name }) => `Stage ${id} ${bar} ${figures}  ${name}`);
      if (running.length > stages.length) bars.push(`and ${running.length - stages.length} more stages`);
      lines.show(bars.map(bar => clip(bar, lines.columns - 1)));
    } else {
      for (const { id, name, figures } of stages) console.error(`hibana: stage ${id} (${name}): ${figures}`);
    }
    this.#timer = this.#after(lines ? REDRAW_MS : this.#logIntervalMs);
  }
}
