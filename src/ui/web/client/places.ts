// Each entry of the browser's history notes how far its list and transcript were scrolled, for Back and for a reload.

export interface ListPlace {
  /** So many rows were asked for, if more than at first. */
  rows?: number;
  top: number;
}

export interface TranscriptPlace {
  /** The entry with this number is so many pixels below the top of the view. */
  at: number;
  offset: number;
  atEnd: boolean;
  /** These entries are in view, and unfolded. */
  unfolded: number[];
}

export interface Places {
  list?: ListPlace;
  transcript?: TranscriptPlace;
  stats?: number;
}

/** Safari refuses to change the history more than a few times a second. */
const SCROLL_PAUSE_MS = 300;

let readPlaces = (): Places => ({});
let timer: number | undefined;

export function savedPlaces(): Places {
  return history.state?.places ?? {};
}

export function savePlaces(): void {
  clearTimeout(timer);
  // A part that is still loading has no place yet, and keeps the one that it is to be given.
  const known = Object.entries(readPlaces()).filter(([, place]) => place !== undefined);
  history.replaceState({ ...history.state, places: { ...savedPlaces(), ...Object.fromEntries(known) } }, "");
}

export function trackPlaces(read: () => Places): void {
  readPlaces = read;
  const saveSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(savePlaces, SCROLL_PAUSE_MS);
  };
  addEventListener("scroll", saveSoon, { capture: true, passive: true });
  addEventListener("popstate", () => clearTimeout(timer));
  addEventListener("beforeunload", savePlaces);
}
