import type { Filter } from "../../../catalog/sessions";

/** The zone is the time zone whose days are counted, where that is not this machine's. */
export type StatsFilter = Filter & { zone?: string };

/** It gives the local day of a time in epoch milliseconds, as in `2027-01-31`. */
export type DayFinder = (time: number) => string;

const DAY_MS = 86400e3;

/** The rules of time zones take a while to load, and UTC has none. */
function offsetAt(time: number, zone: string): number {
  if (zone === "UTC") return 0;
  return Temporal.Instant.fromEpochMilliseconds(Math.floor(time)).toZonedDateTimeISO(zone).offsetNanoseconds / 1e6;
}

/** A finder is for many times, and names each day once. */
export function dayFinder(zone: string = Temporal.Now.timeZoneId()): DayFinder {
  const names = new Map<number, string>();
  const nameOf = (day: number): string => new Date(day * DAY_MS).toISOString().replace(/T.*/, "");
  return (time) => names.getOrInsertComputed(Math.floor((time + offsetAt(time, zone)) / DAY_MS), nameOf);
}
