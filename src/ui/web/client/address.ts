// All that the page shows is in its address, so that any view can be linked to.
import type { Address, Filters, Search, Spot } from "../protocol";

export type ListQuery = Filters & Search;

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
  return { q: parameter("q"), only: parameter("only"), ...currentFilters() };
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

export function navigate(link: string, { replace = false } = {}): void {
  const same = new URL(link, location.href).href === location.href;
  history[replace || same ? "replaceState" : "pushState"](null, "", link);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Changes the search or the filters, and stays on the page. */
export function changeQuery(changes: ListQuery, options?: { replace: boolean }): void {
  navigate(location.pathname + queryString({ ...currentPart(), ...currentQuery(), ...changes }), options);
}
