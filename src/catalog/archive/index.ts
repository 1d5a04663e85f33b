// The entry module of the archive: sessions' messages, edits and usage, and the copies that hold them.
export { archivePath, explainArchiveError } from "../database";
export type { Copy } from "./archive";
export {
  archivedCount,
  archivedRows,
  copyFamily,
  familyIds,
  isArchived,
  originalsFirst,
  previousCopies,
  removeSessions,
  rewrittenKeys,
} from "./copies";
export { type ArchiveHealth, checkArchive } from "./damage";
export { editsAt, type FileEdits } from "./edits";
export { archiveNow, messagesOf, messagesOfCopy, toolMessageFinder } from "./messages";
export { COST_UNITS, type Counts, requestsOf, type StoredDay, storedUsage } from "./usage";
