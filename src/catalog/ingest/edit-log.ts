// Notes a session's edits as its messages are packed. It touches no database, so it can run in a worker.
import { absolutePath } from "../../session/calls";
import { changesOf } from "../../session/diffs";
import type { StoredMessage } from "../archive/blocks";
import type { EditBatch, OpenEdit, StoredEdit } from "../archive/edits";
import { comparablePath } from "../sessions/filter";
import { mainCheckoutPath } from "../sessions/project";

/** Some stores record no results, so the open edits are bounded. */
const MAX_OPEN = 64;
/** A shorter call id is a counter, which unrelated sessions share. */
const UNIQUE_ID_CHARS = 20;

export class EditLog {
  private readonly files = new Map<string, StoredEdit[]>();
  private readonly failed: number[] = [];

  constructor(public open: OpenEdit[] = []) {}

  add(message: StoredMessage): void {
    const { role, callId, seq, turn, time, text } = message;
    if (role === "result" && this.open.length > 0) {
      if (message.failed) this.failed.push(...this.open.flatMap((edit) => (edit.callId === callId ? edit.seq : [])));
      this.open = this.open.filter((edit) => edit.callId !== callId);
    }
    if (!message.files) return;
    if (this.open.push({ callId, seq }) > MAX_OPEN) this.open.shift();
    const mark = Bun.hash.crc32(`${callId} ${(callId?.length ?? 0) < UNIQUE_ID_CHARS ? time : ""} ${text}`);
    for (const [file, { added, removed }] of changesOf(message)) {
      const edits = this.files.get(file) ?? [];
      edits.push([seq, turn, time, added.length, removed.length, mark]);
      this.files.set(file, edits);
    }
  }

  finish(cwd: string): EditBatch {
    const files = [...this.files].map(([file, edits]) => {
      const path = absolutePath(file, cwd);
      return { path, place: comparablePath(mainCheckoutPath(path)), edits };
    });
    return { files, failed: this.failed };
  }
}
