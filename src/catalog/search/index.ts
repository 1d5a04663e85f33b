// The entry module of search: queries, hits and the index.
export { grepMessages } from "./grep";
export { findSpans, MAX_QUERY_CHARS, parseQuery, type Query, type Span, snippetOf, type Term, termFor } from "./query";
export { type Hit, type JudgedHit, type SearchOptions, type SearchResult, search } from "./search";
export { indexPath } from "./search-index";
