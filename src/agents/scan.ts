import { readdirSync, type Stats } from "node:fs";
import { sep } from "node:path";
import { stampOf } from "../platform/cursor";
import { describeError, isMissing } from "../platform/errors";
import { statOf } from "../platform/files";
import type { Host } from "../platform/host";
import type { Problem, Source } from "../session/model";

/** Folds text that lives outside a transcript, such as its name, into a stamp. */
export function textStamp(text: string | null | undefined): number {
  return text ? Bun.hash.crc32(text) : 0;
}

/** `join` without the normalising, which thousands of paths make noticeable. */
export function child(folder: string, name: string): string {
  return folder + sep + name;
}

/** One look at one store. What cannot be read becomes a problem, and the rest of the store is still found. */
export class StoreScan {
  readonly sources: Source[] = [];
  readonly problems: Problem[] = [];

  constructor(
    readonly host: Host,
    readonly tool: string,
    readonly root: string,
    /** False when the caller shows no subagent runs, so that their folders need not be opened. */
    readonly subagents: boolean,
  ) {}

  /** Gives undefined when `read` fails, and records why unless its file is simply not there. */
  attempt<Result>(path: string, read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      if (!isMissing(error)) this.problems.push({ tool: this.tool, path, message: describeError(error) });
      return undefined;
    }
  }

  /** The names in a folder; none if it is missing or a file. */
  list(folder: string): string[] {
    return this.attempt(folder, () => readdirSync(folder)) ?? [];
  }

  stat(path: string): Stats | undefined {
    return this.attempt(path, () => statOf(path));
  }

  add(source: Omit<Source, "tool" | "root">): void {
    this.sources.push({ tool: this.tool, root: this.root, ...source });
  }

  /** Adds a session that is one file, and gives its source for the adapter to add to. */
  addFile(id: string, path: string): Source | undefined {
    const stats = this.stat(path);
    if (!stats?.isFile()) return undefined;
    const { tool, root } = this;
    const source = { tool, root, id, path, stamp: stampOf(stats), mtime: stats.mtimeMs, size: stats.size };
    this.sources.push(source);
    return source;
  }
}
