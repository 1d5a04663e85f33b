/** A `CwError` is a failure that the user can act on. It is shown as one line: the cause, then the way forward. */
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

export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : "";
}

/** Gives undefined in place of any failure, for work such as looking at a process, which may end meanwhile. */
export function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function isMissing(error: unknown): boolean {
  const code = errorCode(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

/**
 * Tells whether an error comes from a full disk, a read-only one, or a lack of permission. SQLite meets a full disk
 * first in a WAL's -shm file.
 */
export function isUnwritable(error: unknown): boolean {
  return /^(E(NOSPC|DQUOT|ROFS|ACCES|PERM)$|SQLITE_(FULL|READONLY|CANTOPEN|IOERR_(SHM|WRITE)))/.test(errorCode(error));
}

/** Runs a write that the caller can do without on such a disk. */
export function unlessUnwritable(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!isUnwritable(error)) throw error;
  }
}

const FREE_SPACE = "free some disk space and try again";
const FULL_OR_READ_ONLY =
  "the disk is full or read-only, so free some space, or point XDG_CACHE_HOME and XDG_DATA_HOME at a writable folder";

const SYSTEM_HINTS: Record<string, string> = {
  ENOSPC: FREE_SPACE,
  EDQUOT: FREE_SPACE,
  SQLITE_FULL: FREE_SPACE,
  EACCES: "check its owner and permissions",
  EPERM: "check its owner and permissions",
  EROFS: "that disk is read-only, and XDG_CACHE_HOME and XDG_DATA_HOME move cw's own folders",
  SQLITE_BUSY: "another program holds it; try again in a moment",
};

export function describeError(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const hint = error instanceof CwError ? error.hint : SYSTEM_HINTS[errorCode(error)];
  if (hint) return `${message}; ${hint}`;
  return isUnwritable(error) ? `${message}; ${FULL_OR_READ_ONLY}` : message;
}
