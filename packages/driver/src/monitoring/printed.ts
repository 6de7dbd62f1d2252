// Tasks can print far more than pages can keep. Each keeps its last lines, which are the likeliest to explain it.
import { plural } from "#base";
import type { RecordedEvent, TaskId } from "#plan";
import type { SecretMask } from "#settings";

type Printed = Extract<RecordedEvent, { type: "printed" }>;

// In characters, for one batch.
const SHARED_ROOM = 16_000;
const LEAST_SHARE = 500;
const ROOM_AFTER_FAILURE = 8000;
const FAILURES_GIVEN_ROOM = 16;

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The last whole lines that fit, or else the end of the last one. */
function tailOf(text: string, room: number): string {
  if (text.length <= room) return text;
  const start = text.indexOf("\n", text.length - room - 1) + 1;
  return start > 0 && start < text.length ? text.slice(start) : `…${text.slice(-room)}`;
}

/** Cuts the texts to `room` in all, and gives how many lines that cost. */
function keepEnd(events: Printed[], room: number, secrets: SecretMask): number {
  let dropped = 0;
  for (const event of events.toReversed()) {
    // Masks first, since half of a secret would not be recognised.
    const whole = room > 0 ? secrets.apply(event.text) : event.text;
    event.text = room > 0 ? tailOf(whole, room) : "";
    room -= whole.length;
    dropped += countLines(whole) - countLines(event.text);
  }
  return dropped;
}

/** A batch's events, with what was printed cut to size, and notices of what is left out. */
export function fitPrinted(
  events: RecordedEvent[],
  isRunning: (task: TaskId) => boolean,
  secrets: SecretMask,
): RecordedEvent[] {
  const byTask = new Map<TaskId | undefined, Printed[]>();
  const failed = new Set<TaskId | undefined>();
  for (const event of events) {
    if (event.type === "printed" && !byTask.get(event.task)?.push(event)) byTask.set(event.task, [event]);
    if (event.type === "task-troubled" && failed.size < FAILURES_GIVEN_ROOM) failed.add(event.task);
  }
  const share = Math.max(LEAST_SHARE, Math.floor(SHARED_ROOM / byTask.size));
  // One that still runs may yet fail.
  const urgency = (task: TaskId | undefined): number => Number(task !== undefined && isRunning(task));
  const notices = new Map<RecordedEvent, RecordedEvent>();
  const notice = (before: Printed, lines: number, isOneTask: boolean): void => {
    const { executor, stage, partition, timeMs } = before;
    const text = `${plural(lines, "line")} not kept here. The driver's own output has every line.`;
    if (lines > 0)
      notices.set(before, {
        type: "printed",
        stream: "info",
        text,
        timeMs,
        executor,
        ...(isOneTask && { stage, partition }),
      });
  };
  const crowdedOut: Printed[][] = [];
  let left = SHARED_ROOM;
  for (const [task, own] of [...byTask].reverse().sort(([a], [b]) => urgency(b) - urgency(a))) {
    if (left <= 0 && !failed.has(task)) crowdedOut.push(own);
    else notice(own[0], keepEnd(own, failed.has(task) ? Math.max(share, ROOM_AFTER_FAILURE) : share, secrets), true);
    if (!failed.has(task)) left -= own.reduce((sum, { text }) => sum + text.length, 0);
  }
  const unkept = crowdedOut.flat();
  if (unkept.length > 0) notice(unkept.at(-1)!, keepEnd(unkept, 0, secrets), false);
  return events.flatMap(event =>
    [notices.get(event) ?? [], event.type === "printed" && !event.text ? [] : event].flat(),
  );
}
