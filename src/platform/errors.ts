/** A failure that the user can act on. It is shown as one line: the cause, then the way forward. */
export class CwError extends Error {
  readonly exitCode: number = 1;

  constructor(
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** The command line itself is wrong. */
export class UsageError extends CwError {
  override readonly exitCode = 2;
}

/** The `code` of a system or SQLite error, such as ENOENT or SQLITE_BUSY. */
export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : "";
}

export function isMissing(error: unknown): boolean {
  const code = errorCode(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

const SYSTEM_HINTS: Record<string, string> = {
  ENOSPC: "free some disk space and try again",
  SQLITE_FULL: "free some disk space and try again",
  EACCES: "check its owner and permissions",
  EROFS: "point XDG_CACHE_HOME and XDG_DATA_HOME at a writable folder",
  SQLITE_BUSY: "another program holds it; try again in a moment",
};

export function describeError(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const hint = error instanceof CwError ? error.hint : SYSTEM_HINTS[errorCode(error)];
  return hint ? `${message}; ${hint}` : message;
}
