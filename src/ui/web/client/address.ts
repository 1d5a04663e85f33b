// All that the page shows is in its address, so that any view can be linked to.
import type { Address, Filters } from "../protocol";

export type ListQuery = Filters & { q?: string };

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
  return { q: parameter("q"), ...currentFilters() };
}

export function currentSession(): Address | undefined {
  const [, tool, id] = location.pathname.match(/^\/session\/([^/]+)\/([^/]+)$/) ?? [];
  // This decoder, unlike decodeURIComponent, puts up with a stray percent sign.
  const decoded = new URLSearchParams(`id=${id?.replace(/[+&]/g, encodeURIComponent)}`).get("id");
  return tool && decoded ? { tool, id: decoded, root: parameter("root") } : undefined;
}

export function listLink(query: ListQuery): string {
  return `/${queryString(query)}`;
}

export function sessionLink({ tool, id, root }: Address, query: ListQuery = currentQuery()): string {
  return `/session/${tool}/${encodeURIComponent(id)}${queryString({ root, ...query })}`;
}

export function navigate(link: string, { replace = false } = {}): void {
  const same = new URL(link, location.href).href === location.href;
  history[replace || same ? "replaceState" : "pushState"](null, "", link);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Changes the search or the filters, and stays on the page. */
export function changeQuery(changes: ListQuery, options?: { replace: boolean }): void {
  navigate(location.pathname + queryString({ root: parameter("root"), ...currentQuery(), ...changes }), options);
}
