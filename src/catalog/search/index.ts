export { grepMessages } from "./grep";
export { findSpans, MAX_QUERY_CHARS, parseQuery, type Query, type Span, snippetOf, type Term, termFor } from "./query";
export { type Hit, type JudgedHit, type SearchOptions, type SearchResult, search, searchIndexed } from "./search";
export { indexPath } from "./search-index";
export type { ScopeOptions } from "./search-scope";
