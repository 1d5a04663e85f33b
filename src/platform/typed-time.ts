// This module runs in the browser too, where a day is the browser's own.

const UNIT_MS: Record<string, number> = {
  m: 60e3,
  h: 3600e3,
  d: 86400e3,
  w: 7 * 86400e3,
  mo: 30 * 86400e3,
  y: 365 * 86400e3,
};

const AGE = /^(\d+(?:\.\d+)?) ?(mo|[mhdwy]|(?:min|minute|hour|day|week|month|year)s?)(?: ago)?$/;

function localDay(text: string, now: number): Date | undefined {
  const daysAgo = ["today", "yesterday"].indexOf(text);
  if (daysAgo >= 0) {
    const today = new Date(now);
    return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo);
  }
  const [year = 0, month = 0, day = 0] = /^(\d{4})[-/](\d\d?)[-/](\d\d?)$/.exec(text)?.slice(1).map(Number) ?? [];
  const date = new Date(year, month - 1, day);
  return date.getMonth() === month - 1 && date.getDate() === day ? date : undefined;
}

/** As the end of a range, a day includes all of itself. */
export function edgeOf(day: Date, edge: "since" | "until"): number {
  return edge === "since" ? day.getTime() : new Date(day).setDate(day.getDate() + 1) - 1;
}

/** Reads an age such as `2d` or "3 hours ago", a local day, or an ISO time. */
export function readTime(typed: string, edge: "since" | "until", now: number = Date.now()): number | undefined {
  const text = typed.trim().toLowerCase();
  const [, count, unit] = AGE.exec(text) ?? [];
  if (unit) return now - Number(count) * (UNIT_MS[unit.startsWith("mo") ? "mo" : unit.charAt(0)] as number);
  if (/^\d{4}-\d\d-\d\d[t ]\d\d:\d\d/.test(text)) return Date.parse(text.toUpperCase()) || undefined;
  const day = localDay(text, now);
  return day && edgeOf(day, edge);
}
