// The entry module for work beyond a refresh: keeping the agents' own files, and giving sessions back to their stores.
export { finishKeeping, keepingBacklog, refreshWhole } from "./keeping";
export { beginRebuild, originalFiles, restoreOriginal, stageFamily } from "./returning";
export { SyncedCatalog } from "./synced";
export { filesOfOriginal } from "./take-original";
