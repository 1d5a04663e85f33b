import type { Session } from "../../session/model";

/** Keeps the first of the items that share a key, so that order says which is preferred. */
export function distinctBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...Map.groupBy(items, keyOf).values()].map(([first]) => first as Item);
}

/** What tells sessions apart between machines, whose roots differ. */
export function fleetKey({ tool, id }: Pick<Session, "tool" | "id">): string {
  return `${tool} ${id}`;
}
