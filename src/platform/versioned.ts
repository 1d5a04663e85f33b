import { CwError, errorCode } from "./errors";
import { readJson, type WriteOptions, writeAtomic } from "./files";

/**
 * A `VersionedRecord` is the format of a JSON file of the user's data, which is an object with a `version` beside its
 * own fields.
 */
export class VersionedRecord<Shape extends object> {
  /** `isWhole` checks the fields by hand, because hooks read these files and zod takes 4 ms to load. */
  constructor(
    private readonly version: number,
    private readonly isWhole: (record: Partial<Shape>) => unknown,
    private readonly remedy = "correct it, or move it away",
  ) {}

  /** Gives undefined when there is no file. A damaged or later one is refused, so that no caller writes over it. */
  read(path: string): Shape | undefined {
    const damaged = (): CwError => new CwError(`${path} is damaged`, this.remedy);
    let stored: { version?: number } | null | undefined;
    try {
      stored = readJson(path);
    } catch (error) {
      throw errorCode(error) ? error : damaged();
    }
    if (stored === undefined) return undefined;
    const { version = 0, ...record } = stored ?? {};
    if (version > this.version) throw new CwError(`${path} is from a newer cw`, "run cw update");
    if (version !== this.version || !this.isWhole(record)) throw damaged();
    return record as Shape;
  }

  write(path: string, record: Shape, options?: WriteOptions): void {
    writeAtomic(path, `${JSON.stringify({ version: this.version, ...record }, null, 2)}\n`, options);
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
