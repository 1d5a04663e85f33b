import { formatDay } from "../../../platform/format";

export interface DaySpan {
  day: string;
  /** Epoch milliseconds: its midnight, and the next. */
  from: number;
  to: number;
}

/** Finds the local day around a time. It is for many times, and works each day out once. */
export function dayFinder(): (time: number) => DaySpan {
  // A UTC day overlaps two local ones at most, or three around a change of the clocks.
  const known = new Map<number, DaySpan[]>();
  return (time) => {
    const utcDay = Math.floor(time / 86400e3);
    const spans = known.get(utcDay) ?? [];
    let span = spans.find(({ from, to }) => time >= from && time < to);
    if (span) return span;
    span = {
      day: formatDay(time),
      from: new Date(time).setHours(0, 0, 0, 0),
      to: new Date(time).setHours(24, 0, 0, 0),
    };
    known.set(utcDay, [...spans, span]);
    return span;
  };
}
