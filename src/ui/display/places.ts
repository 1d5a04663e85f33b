import { andMore } from "../../platform/format";
import { type Host, tildePath } from "../../platform/host";

const MAX_FOUND_SHOWN = 3;

interface Place {
  tool: string;
  root: string;
  exists: boolean;
}

export interface ToolPlaces<Store> {
  tool: string;
  found: Store[];
  /** `where` says where those stores are or, with none, where the first was looked for. */
  where: string;
}

/** Gives stores as one line for each tool, the tools that have a store first. */
export function placesByTool<Store extends Place>(host: Host, stores: Store[]): ToolPlaces<Store>[] {
  const tools = [...Map.groupBy(stores, (store) => store.tool)].map(([tool, all]) => {
    const found = all.filter((store) => store.exists);
    const shown = found.length > 0 ? found.slice(0, MAX_FOUND_SHOWN) : all.slice(0, 1);
    const where = shown.map(({ root }) => tildePath(host, root)).join(", ");
    return { tool, found, where: where + andMore((found.length || all.length) - shown.length) };
  });
  return tools.sort((a, b) => Math.sign(b.found.length) - Math.sign(a.found.length));
}
