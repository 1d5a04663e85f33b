const AGE_UNITS: [suffix: string, ms: number][] = [
  ["y", 365 * 86400e3],
  ["mo", 30 * 86400e3],
  ["d", 86400e3],
  ["h", 3600e3],
  ["m", 60e3],
];

export function formatAge(time: number, now: number = Date.now()): string {
  const unit = AGE_UNITS.find(([, ms]) => now - time >= ms);
  return unit ? `${Math.floor((now - time) / unit[1])}${unit[0]} ago` : "just now";
}

/** `2027-01-31 14:05`, in local time. */
export function formatTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60e3).toISOString().slice(0, 16).replace("T", " ");
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
