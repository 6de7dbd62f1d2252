// Windows of time, to group by.

import { intervalParser } from "#builtins";
import { arrayOf, CALENDAR, fail, isDatetime, LONG } from "#schema";
import { cast } from "../values/casts.ts";
import { INTERVAL_PARTS } from "../values/intervals.ts";
import { type Sql, sql } from "../values/sql.ts";
import { described, fieldsOf, mapItems, struct, typed, type Value, when } from "../values/value.ts";
import { type Definition, dynamic, type Generated } from "./definition.ts";

function microsOf({ constant, shown }: Value): number {
  const span = intervalParser(CALENDAR)(String(constant));
  if (span?.months !== 0) fail(`A window is measured in weeks or less, as in '90 minutes', not '${shown}'.`);
  return span.days * INTERVAL_PARTS.day.size + Number(span.microseconds);
}

export const spanOf = (start: Value, end: Value): Value =>
  struct([
    ["start", start],
    ["end", end],
  ]);

/** The windows that hold a time. They start at multiples of `slide` from the epoch, moved by `start`. */
function timeWindows(time: Value, duration: Value, slide = duration, start?: Value): Generated {
  const [length, step, shift] = [microsOf(duration), microsOf(slide), start ? microsOf(start) : 0];
  if (step <= 0 || step > length) fail(`A window of '${duration.shown}' cannot slide by '${slide.shown}'.`);
  const micros = sql`epoch_us(${time})`;
  const latest = sql`(${micros} - ((${micros} - ${shift}) % ${step} + ${step}) % ${step})`;
  const edge = (piece: Sql): Value =>
    typed(sql`${time.type.kind === "timestamp" ? "make_timestamptz" : "make_timestamp"}(${piece})`, time.type);
  const from = (first: Sql): Value => spanOf(edge(first), edge(sql`${first} + ${length}`));
  const starts = typed(sql`range(${latest}, ${micros} - ${length}, -${step})`, arrayOf(LONG, false));
  const all = mapItems(starts, from);
  const items = step < length ? all : typed(when(sql`${time} IS NOT NULL`, sql`[${from(latest)}]`), all.type);
  return { items, spread: false, name: "window" };
}

/** A row's own session, unless its gap is not above zero. lowering/sessions.ts joins those that touch. */
function session(time: Value, given: Value): Generated {
  const gap = given.type.kind === "interval" ? given : cast(given, CALENDAR);
  if (typeof given.constant === "string" && !intervalParser(CALENDAR)(given.constant))
    fail(`'${given.constant}' is no gap. Write one such as '5 minutes'.`);
  const end = typed(sql`(${time} + ${gap})`, time.type);
  const span = spanOf(time.with({ nullable: true }), end);
  const items = typed(when(sql`${end} > ${time}`, sql`[${span}]`), arrayOf(span.type, false));
  return { items, spread: false, name: "session_window", isSession: true };
}

function lastInstant(window: Value): Value {
  const end = fieldsOf(window).find(field => field.shown === "end" && isDatetime(field.type));
  if (!end) return fail(`window_time needs a column that window or session_window made, not ${described(window)}.`);
  return typed(sql`(${end} - to_microseconds(1))`, end.type);
}

export const TIME_WINDOWS = {
  session_window: { kind: "generator", signature: "time timestamp, gap value", lower: session },
  window: {
    kind: "generator",
    signature: "time timestamp, duration text, slide? text, start? text",
    lower: timeWindows,
  },
  window_time: dynamic("window any", lastInstant),
} satisfies Record<string, Definition>;
