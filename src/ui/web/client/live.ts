// This keeps the page abreast of the stores, and says so when it is not.
import { h } from "../view/tree";
import { ask, pause, Unanswered, whenSlow } from "./api";
import { redraw, render } from "./dom";
import { strings, words } from "./page";

const MIN_REST_MS = 600;
const MAX_REST_MS = 1500;
const OVERDUE_MS = 5000;

/** Gives a pause that keeps the server idle most of the time, for work that began at `started`. */
function restSince(started: number): Promise<void> {
  return pause(Math.min(MAX_REST_MS, Math.max(MIN_REST_MS, 3 * (performance.now() - started))));
}

/** Calls `refresh` whenever what the page shows may have changed. It asks nothing while the tab is out of sight. */
export async function followStores(refresh: () => Promise<unknown>): Promise<never> {
  const banner = document.body.appendChild(render(h("p.status.banner", { role: "status" })));
  let shownVersion: string | undefined;
  let refreshing: Promise<void> | undefined;
  let heard = Date.now();
  const say = (message: string, isOld = false): void => {
    redraw(banner, message);
    banner.toggleAttribute("data-old", isOld);
  };
  const sayOld = (cause: string): void =>
    say(`${words.fill(strings.app.old, { time: words.date(heard, "time") })} ${cause}`, true);
  addEventListener("servererror", () => {
    shownVersion = undefined;
  });

  async function beat(): Promise<void> {
    const { version, progress } = await whenSlow(ask("pulse", {}), () => sayOld(strings.app.retrying), OVERDUE_MS);
    heard = Date.now();
    say(progress === null ? "" : words.fill(strings.app.indexing, { share: words.percent(progress) }));
    if (version === shownVersion || refreshing) return;
    shownVersion = version;
    const started = performance.now();
    refreshing = refresh()
      .then(() => pause(Math.min(MAX_REST_MS, performance.now() - started)))
      .finally(() => {
        refreshing = undefined;
      });
  }

  for (;;) {
    const started = performance.now();
    if (!document.hidden)
      await beat().catch((error: Error) => {
        shownVersion = undefined;
        sayOld(error instanceof Unanswered && !error.isLocked ? strings.app.retrying : error.message);
      });
    await restSince(started);
  }
}
