import { existsSync, realpathSync } from "node:fs";
import { findAgent } from "../../agents/registry";
import { storeRoots } from "../../agents/stores";
import { expandPath, type Host } from "../../platform/host";
import { isGlobalId, type Place, placesOfKey, sessionKey } from "./ids";
import { isPromptHistory } from "./prompt-stores";
import type { SessionTable } from "./table";

/**
 * A store can be reached under several names, as by a link and by its target, and a key holds one of them. cw goes on
 * using the name that its table already has, so no key ever needs to be rewritten.
 */
export class StoreNames {
  private used: Map<string, string[]> | undefined;
  private readonly configured = new Map<string, string[]>();
  private readonly names = new Map<string, string[]>();
  private readonly twinned = new Map<string, boolean>();
  private readonly targets = new Map<string, string | undefined>();

  constructor(
    private readonly host: Host,
    private readonly fromTable: <Result>(read: (table: SessionTable) => Result) => Result | undefined,
  ) {}

  /** The roots that this run was asked to look at, as they were given. */
  givenFor(tool: string): string[] {
    const agent = findAgent(tool);
    return this.configured.getOrInsertComputed(tool, () => (agent ? storeRoots(agent, this.host) : []));
  }

  /** Every known name of the store at a root, starting with the one that new keys get. */
  of(tool: string, root: string): string[] {
    const given = this.givenFor(tool);
    // Most tools have one root, and no rows.
    if (given.length === 1 && given[0] === root && this.usedBy(tool).length === 0) return given;
    return this.names.getOrInsertComputed(`${tool}:${root}`, () => {
      const path = expandPath(this.host, root);
      const names = [...new Set([...this.usedBy(tool), ...given, path])].filter(
        (name) => name === path || (this.targetOf(name) !== undefined && this.targetOf(name) === this.targetOf(path)),
      );
      if (names.length === 1) return names;
      // cw 0.1.0 stored a store once for each name. The name with more rows leaves less to be read again.
      const rows = new Map(names.map((name) => [name, this.fromTable((table) => table.count(tool, name)) ?? 0]));
      return names.sort((a, b) => (rows.get(b) as number) - (rows.get(a) as number));
    });
  }

  /** Every key under which something may have been stored for a session. */
  keysOf(place: Place): string[] {
    return this.of(place.tool, place.root).map((root) => sessionKey(this.host, { ...place, root }));
  }

  /** Makes what is stored by key answer to each name of its store. An entry under the very key wins. */
  underEveryName<Value>(entries: [string, Value][]): Map<string, Value> {
    const all = new Map(entries);
    for (const [key, value] of entries) {
      for (const place of placesOfKey(key))
        if (this.of(place.tool, place.root).length > 1)
          for (const other of this.keysOf(place)) all.getOrInsert(other, value);
    }
    return all;
  }

  /** Tells cheaply whether the table may hold one of a tool's sessions twice. */
  mayHaveTwins(tool: string): boolean {
    return this.twinned.getOrInsertComputed(tool, () => {
      const used = this.usedBy(tool).filter((root) => !isPromptHistory({ tool, root }));
      return used.length > 1 || used.some((root) => this.targetOf(root) === undefined);
    });
  }

  /** Tells whether a root holds the same session as a place. A random id also outlasts a store that has moved. */
  isTwinIn(root: string, place: Place): boolean {
    const [one, other] = [root, place.root].map((name) => this.targetOf(expandPath(this.host, name)));
    return one === undefined || other === undefined ? isGlobalId(place.id) : one === other;
  }

  private usedBy(tool: string): string[] {
    this.used ??= this.fromTable((table) => table.roots()) ?? new Map();
    return this.used.get(tool) ?? [];
  }

  private targetOf(path: string): string | undefined {
    return this.targets.getOrInsertComputed(path, () => (existsSync(path) ? realpathSync(path) : undefined));
  }
}
