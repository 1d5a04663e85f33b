export { withChildren } from "./children";
export { comparablePath, type Filter, matcherFor, parseTime, sameDirectoryAs } from "./filter";
export { type Holder, precedes } from "./forks";
export { bareId, idMatches, shortIds } from "./ids";
export { type Store, sessionKey } from "./inventory";
export { hitJson, messageJson, type SessionJson, sessionJson } from "./json";
export { lastListing, listedRow, saveListing, withListedHomes } from "./last-listing";
export { NO_TITLE, topicOfTitle, withTitle, withTitledSessions, withTitles } from "./lineage";
export { allSessions, archivedOnly, type ListOptions, listSessions, newestFirst } from "./listing";
export { sessionsWithId, sessionWithKey } from "./lookup";
export { keepName, namesPath, readNames } from "./names";
export { readSessions } from "./overviews";
export { checkoutAround, checkoutChain, mainCheckoutPath, type Project, projectFinder, projectOf } from "./project";
export {
  AmbiguousReference,
  isRowNumber,
  keyAtRow,
  RemoteReference,
  resolveId,
  resolveReference,
  resolveRow,
} from "./references";
export { type Activity, activityProbe, isRecent } from "./running";
export { topmostRow } from "./subagents";
export { keepSummaries, readSummaries } from "./summaries";
export { resolveTranscript } from "./transcript-path";
