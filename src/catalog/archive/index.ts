export { Archive, type ArchiveRow, archivePath, type Copy, explainArchiveError } from "./archive";
export { DIALOGUE } from "./blocks";
export { damagedCopies, damageProblem, setAsideDamage } from "./damage";
export { editsAt, type FileEdits } from "./edits";
export { archiveNow, messagesOf, messagesOfCopy } from "./messages";
export { type Indexed, lockArchive, useIndex, withIndex } from "./refresh";
export { copySessions, familyKeys, removeSessions } from "./removal";
export { COST_UNITS, hasRequest, RequestReader } from "./requests";
export { allUsage, type ModelUsage } from "./usage";
