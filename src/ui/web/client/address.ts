// All that the page shows is in its address, so that any view can be linked to.
import { readTime } from "../../../platform/typed-time";
import type { Address, Counted, Filters, Search, Spot } from "../protocol";
import { savePlaces } from "./places";

export type ListQuery = Filters & Search & Counted;

export function queryString(values: object): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

function parameter(name: string): string | undefined {
  return new URLSearchParams(location.search).get(name) ?? undefined;
}

export function currentFilters(): Filters {
  return {
    project: parameter("project"),
    tool: parameter("tool"),
    since: parameter("since"),
    until: parameter("until"),
  };
}

export function currentQuery(): ListQuery {
  const [q, only, counted, model] = ["q", "only", "counted", "model"].map(parameter);
  return { q, only, ...currentFilters(), counted, model };
}

/** The server may be in another time zone, so it is sent moments in place of days. */
export function withMoments<Query extends Filters>(query: Query): Query {
  const [since, until] = (["since", "until"] as const).map((edge) => {
    const time = readTime(query[edge] ?? "", edge);
    return time === undefined ? query[edge] : new Date(Math.max(1, time)).toJSON();
  });
  return { ...query, since, until };
}

function currentPart(): Omit<Address, "tool" | "id"> {
  return { root: parameter("root"), run: parameter("run"), branch: parameter("branch") };
}

export function spotFragment(spot: Spot | undefined): string {
  return spot ? `#${queryString(spot).slice(1)}` : "";
}

export function currentSpot(): Spot | undefined {
  const { message, start = 0, find } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return message && find ? { message: Number(message), start: Number(start), find } : undefined;
}

export function currentSession(): Address | undefined {
  const [, tool, id] = location.pathname.match(/^\/session\/([^/]+)\/([^/]+)$/) ?? [];
  // This decoder, unlike decodeURIComponent, puts up with a stray percent sign.
  const decoded = new URLSearchParams(`id=${id?.replace(/[+&]/g, encodeURIComponent)}`).get("id");
  return tool && decoded ? { tool, id: decoded, ...currentPart() } : undefined;
}

export function listLink(query: ListQuery): string {
  return `/${queryString(query)}`;
}

export function sessionLink({ tool, id, ...part }: Address, query: ListQuery = currentQuery()): string {
  return `/session/${tool}/${encodeURIComponent(id)}${queryString({ ...part, ...query })}`;
}

interface Step {
  replace?: boolean;
  /** The step is a keystroke of a search. Those that follow one another make one entry of the history. */
  typed?: boolean;
}

export function navigate(link: string, { typed, replace = typed && history.state?.typed }: Step = {}): void {
  if (replace || new URL(link, location.href).href === location.href) history.replaceState({ typed }, "", link);
  else {
    savePlaces();
    history.pushState({ typed }, "", link);
  }
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Changes the search or the filters, and stays on the page. */
export function changeQuery(changes: ListQuery, step?: Step): void {
  navigate(location.pathname + queryString({ ...currentPart(), ...currentQuery(), ...changes }), step);
}
