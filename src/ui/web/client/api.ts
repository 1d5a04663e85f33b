import type { Api } from "../protocol";
import { queryString } from "./address";
import { strings, words } from "./page";

// Unlike a cookie, local storage is not shared with servers on other ports.
const TOKEN = "token";
const PROGRESS_POLL_MS = 400;

export async function ask<Name extends keyof Api>(
  name: Name,
  query: Api[Name]["query"],
  signal?: AbortSignal,
): Promise<Api[Name]["reply"]> {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  const response = await fetch(`/api/${name}${queryString(query)}`, { headers, signal }).catch(() => undefined);
  signal?.throwIfAborted();
  if (!response) throw new Error(strings.app.stopped);
  if (!response.ok) throw new Error(response.status === 401 ? strings.app.lockedHint : await response.text());
  return response.json();
}

/** Takes the token from the address, where it should not stay, or else from an earlier visit. */
export async function signIn(): Promise<boolean> {
  const offered = location.hash.match(/^#token=([\w-]+)$/)?.[1];
  if (offered) history.replaceState(null, "", location.pathname + location.search);
  for (const secret of [offered, localStorage.getItem(TOKEN)].filter(Boolean)) {
    const response = await fetch("/api/token", { headers: { Authorization: `Bearer ${secret}` } });
    if (!response.ok) continue;
    localStorage.setItem(TOKEN, await response.json());
    return true;
  }
  return false;
}

/** Says why a reply is slow, for as long as it is. */
export async function whileWaiting<Reply>(reply: Promise<Reply>, say: (status: string) => void): Promise<Reply> {
  let waiting = true;
  const timer = setInterval(async () => {
    const share = await ask("progress", {}).catch(() => null);
    const { loading, indexing } = strings.app;
    if (waiting) say(share === null ? loading : words.fill(indexing, { share: words.percent(share) }));
  }, PROGRESS_POLL_MS);
  try {
    return await reply;
  } finally {
    waiting = false;
    clearInterval(timer);
  }
}

/** A `LatestWork` is work of which only the newest matters: each run aborts the one before. */
export class LatestWork {
  private controller = new AbortController();

  constructor(private readonly onError: (message: string) => void) {}

  cancel(): void {
    this.controller.abort();
  }

  async run(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.cancel();
    this.controller = new AbortController();
    const { signal } = this.controller;
    await work(signal).catch((error: Error) => signal.aborted || this.onError(error.message));
  }
}
