import type { Api } from "../protocol";
import { queryString } from "./address";
import { strings } from "./page";

// Unlike a cookie, local storage is not shared with servers on other ports. Every tab of this port shares it.
const TOKEN = "token";
const RETRY_MS = 500;
const SLOW_MS = 400;

/** The server could not be reached, or wants a new run's token. Either may pass. */
export class Unanswered extends Error {
  constructor(readonly isLocked: boolean) {
    super(isLocked ? strings.app.lockedHint : strings.app.stopped);
  }
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function request<Reply>(route: string, secret: string | null, signal?: AbortSignal): Promise<Reply> {
  const [status, body] = await fetch(`/api/${route}`, { headers: { Authorization: `Bearer ${secret}` }, signal })
    .then(async (response) => [response.status, await response.text()] as const)
    .catch(() => [0, ""] as const);
  signal?.throwIfAborted();
  if (status === 0 || status === 401) throw new Unanswered(status === 401);
  if (status >= 500) dispatchEvent(new Event("servererror"));
  if (status !== 200) throw new Error(body);
  return JSON.parse(body);
}

/** With a signal, a request that gets no answer is repeated until it does, or the signal is aborted. */
export async function ask<Name extends keyof Api>(
  name: Name,
  query: Api[Name]["query"],
  signal?: AbortSignal,
): Promise<Api[Name]["reply"]> {
  for (; ; await pause(RETRY_MS)) {
    try {
      return await request(name + queryString(query), localStorage.getItem(TOKEN), signal);
    } catch (error) {
      if (!signal || !(error instanceof Unanswered)) throw error;
    }
  }
}

/**
 * Takes the token from the address, where it should not stay, or else from an earlier visit or another tab. It settles
 * once one of those is accepted, and until then tells `onRefusal` why not.
 */
export async function signIn(onRefusal: (refusal: Unanswered) => void): Promise<void> {
  let offered = location.hash.match(/^#token=([\w-]+)$/)?.[1];
  if (offered) history.replaceState(null, "", location.pathname + location.search);
  for (; ; await pause(RETRY_MS)) {
    try {
      const secret = offered ?? localStorage.getItem(TOKEN);
      if (secret) return localStorage.setItem(TOKEN, await request("token", secret));
      onRefusal(new Unanswered(true));
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      if (offered && error.isLocked) offered = undefined;
      else onRefusal(error);
    }
  }
}

export async function whenSlow<Reply>(reply: Promise<Reply>, onSlow: () => void, patience = SLOW_MS): Promise<Reply> {
  const timer = setTimeout(onSlow, patience);
  try {
    return await reply;
  } finally {
    clearTimeout(timer);
  }
}

type Work = (signal: AbortSignal) => Promise<void>;

/** A `LatestWork` is work of which only the newest matters: each run aborts the one before. */
export class LatestWork {
  private controller = new AbortController();
  private running: Promise<void> | undefined;

  constructor(private readonly onError: (message: string) => void) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  cancel(): void {
    this.controller.abort();
  }

  run(work: Work): Promise<void> {
    this.cancel();
    this.controller = new AbortController();
    const { signal } = this.controller;
    const running = work(signal)
      .catch((error: Error) => void (signal.aborted || this.onError(error.message)))
      .finally(() => {
        if (this.running === running) this.running = undefined;
      });
    this.running = running;
    return running;
  }

  /** Runs work that must not cut short what the user asked for. It is dropped if they ask for more meanwhile. */
  async runAfter(work: Work): Promise<void> {
    const { signal } = this.controller;
    await this.running;
    if (!signal.aborted) await this.run(work);
  }
}
