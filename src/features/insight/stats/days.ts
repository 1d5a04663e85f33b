import type { Filter } from "../../../catalog/sessions";

/** The zone is the time zone whose days are counted, where that is not this machine's. */
export type StatsFilter = Filter & { zone?: string };

export interface DaySpan {
  day: string;
  /** Epoch milliseconds: its midnight, and the next. */
  from: number;
  to: number;
}

/** Finds the local day around a time. It is for many times, and works each day out once. */
export function dayFinder(zone: string = Temporal.Now.timeZoneId()): (time: number) => DaySpan {
  // A UTC day overlaps two local ones at most, or three around a change of the clocks.
  const known = new Map<number, DaySpan[]>();
  return (time) => {
    const utcDay = Math.floor(time / 86400e3);
    const spans = known.get(utcDay) ?? [];
    let span = spans.find(({ from, to }) => time >= from && time < to);
    if (span) return span;
    const date = Temporal.Instant.fromEpochMilliseconds(Math.floor(time)).toZonedDateTimeISO(zone).toPlainDate();
    const midnight = (of: Temporal.PlainDate): number => of.toZonedDateTime(zone).epochMilliseconds;
    span = { day: date.toString(), from: midnight(date), to: midnight(date.add({ days: 1 })) };
    known.set(utcDay, [...spans, span]);
    return span;
  };
}
