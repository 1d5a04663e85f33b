// The entry module of the session table: listing, filters, references, projects and threads.
export { type Forgotten, forgottenPath, readForgotten } from "../forgotten";
export { NO_TITLE, topicOfTitle } from "./complete";
export { copyLinksPath, linkCopy } from "./copy-links";
export { unarchivedIn } from "./copy-stamps";
export { comparablePath, type Filter, isWithin, matcherFor, sameDirectoryAs } from "./filter";
export { eraseForgotten, listAsForgotten } from "./forgetting";
export { bareId, idMatches, isSameStore, type Place, sessionKey, shortIds } from "./ids";
export { interruptedSessions, noteWhatIsOpen } from "./interrupted";
export { hitJson, messageJson, type SessionJson, sessionJson } from "./json";
export { keepMarks, keepName, keepSummaries, type Mark, marksPath, namesPath, readSummaries } from "./labels";
export { lastArchived, type ThreadHead } from "./last-archived";
export { type ListedPlace, lastListing, saveHits, saveListing, withListedHomes } from "./last-listing";
export {
  type CountedSession,
  keptSessions,
  type ListOptions,
  listSessions,
  newestFirst,
  newestThreads,
  sessionsToCount,
} from "./listing";
export {
  moveProject,
  outcomesOfSources,
  type ReadOutcome,
  sessionAt,
  sessionOrRun,
  sessionsWithIds,
  sessionsWithKeys,
  sessionsWithPrefix,
  threadOf,
  topmostRow,
} from "./lookup";
export { noteOpen, settleOpenNotes } from "./open-notes";
export { parseFilter, parseTime, parseTools, type TypedFilter } from "./parse-filter";
export {
  checkoutAround,
  checkoutChain,
  mainCheckoutPath,
  type Project,
  projectFinder,
  projectOf,
  realPath,
} from "./project";
export { storeRootOf } from "./prompt-stores";
export { isInView, twinRows } from "./reading";
export {
  AmbiguousReference,
  ForgottenReference,
  isRowNumber,
  listedAtRow,
  RemoteReference,
  resolveId,
  resolveReference,
  resolveRow,
  resolveTranscript,
  UnknownReference,
} from "./references";
export { type Activity, activityProbe, isRecent, whereRunning } from "./running";
export type { Store } from "./store";
export type { ArchivedRow, SessionRow } from "./table";
export { CopyGraph } from "./thread-graph";
export { withoutUnchangedCopies } from "./threads";
