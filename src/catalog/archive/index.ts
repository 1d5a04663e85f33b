// The entry module of the archive: sessions' messages, edits and usage, and the copies that hold them.
export { archivePath, damagedArchives, explainArchiveError } from "../database";
export type { Copy } from "./archive";
export {
  archivedCount,
  archivedRows,
  copyFamily,
  familyIds,
  isArchived,
  originalsFirst,
  type PreviousCopy,
  previousCopies,
  removeSessions,
  rewrittenKeys,
} from "./copies";
export { type ArchiveHealth, checkArchive } from "./damage";
export { editsAt, type FileEdits } from "./edits";
export { keptCopy } from "./emptied";
export { archiveNow, messagesOf, messagesOfCopy, toolMessageFinder, writtenIn } from "./messages";
export { type Salvaged, salvageArchive } from "./salvage";
export { type OriginalFile, Stage } from "./staging";
export {
  CACHE_READ,
  CACHE_WRITE,
  COST,
  COST_UNITS,
  type Counts,
  copiesSharing,
  INPUT,
  LONG_CACHE_WRITE,
  OUTPUT,
  promptTokens,
  type RunningCost,
  requestsOf,
  type StoredDay,
  storedUsage,
} from "./usage";
