// The entry module of search: queries, hits and the index.
export { isSearchable, PARTS, type Part } from "./fields";
export { fold, type Span } from "./fold";
export {
  type Hit,
  type JudgedHit,
  type Place,
  prepareSearch,
  type SearchOptions,
  type SearchResult,
  search,
} from "./search";
export { indexPath } from "./search-index";
export { relevanceOf } from "./sought";
export {
  findSpans,
  grepMessages,
  holds,
  MAX_QUERY_CHARS,
  type Pattern,
  phraseOf,
  snippetAt,
  type Term,
  termFor,
  wordTermsOf,
} from "./terms";
