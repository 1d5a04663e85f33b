const AGE_UNITS: { unit: Intl.RelativeTimeFormatUnit; suffix: string; ms: number }[] = [
  { unit: "year", suffix: "y", ms: 365 * 86400e3 },
  { unit: "month", suffix: "mo", ms: 30 * 86400e3 },
  { unit: "day", suffix: "d", ms: 86400e3 },
  { unit: "hour", suffix: "h", ms: 3600e3 },
  { unit: "minute", suffix: "m", ms: 60e3 },
];

/** Gives the time that has passed in the largest unit that fits, or undefined within a minute. */
export function elapsed(time: number, now: number): ((typeof AGE_UNITS)[number] & { count: number }) | undefined {
  const found = AGE_UNITS.find(({ ms }) => now - time >= ms);
  return found && { ...found, count: Math.floor((now - time) / found.ms) };
}

export function formatAge(time: number, now: number = Date.now()): string {
  const span = elapsed(time, now);
  return span ? `${span.count}${span.suffix} ago` : "just now";
}

/** Writes local time as `2027-01-31T14:05:09`. */
export function localIso(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60e3).toISOString().slice(0, 19);
}

/** Writes the local day as `2027-01-31`. */
export function formatDay(time: number): string {
  return localIso(time).slice(0, 10);
}

/** Writes local time as `2027-01-31 14:05`. */
export function formatTime(time: number): string {
  return localIso(time).slice(0, 16).replace("T", " ");
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Gives what follows a list that leaves some of its items out, or nothing when it leaves none. */
export function andMore(leftOut: number): string {
  return leftOut > 0 ? ` and ${leftOut} more` : "";
}

/** Joins lines into texts of about `size` characters, so that a long transcript is neither held whole nor written a line at a time. */
export function* batches(lines: Iterable<string>, size: number): Generator<string> {
  let batch: string[] = [];
  let chars = 0;
  for (const line of lines) {
    batch.push(line);
    chars += line.length;
    if (chars < size) continue;
    yield batch.join("\n");
    [batch, chars] = [[], 0];
  }
  if (batch.length > 0) yield batch.join("\n");
}
