// It runs in the browser too.

/** How long a live view waits after a reading that took so long. Large repositories get a fifth of the time at most. */
export function restAfter(milliseconds: number): number {
  return Math.max(1000, 4 * milliseconds);
}
