// The filter's first matches come from the listing alone, within the frame that answers the key.
import { agents } from "../../agents/registry";
import { bareId, matcherFor } from "../../catalog/sessions";
import { widest } from "../display/columns";
import { foldScriptRuns } from "../display/sessions";
import type { Row } from "./work/tasks";

/** An id is matched from its start, and by no fewer characters than this, or a number such as 244 would be in many. */
const MIN_ID = 4;

interface Matched {
  tool: string | undefined;
  words: string[];
  rows: Row[];
}

/** This is a listing's rows from one directory or from all, and what is worked out from them once. */
export class ListedRows {
  /** `tools` holds how many sessions each tool has, in the registry's order. */
  readonly tools: Map<string, number>;
  /** The projects' column needs this width. Where there is one project it needs none, and that is named instead. */
  readonly projectWidth: number;
  readonly sharedProject: string | undefined;
  private readonly rows: Row[];
  private readonly byKey: Map<string, Row>;
  private readonly hitRows = new WeakMap<Row, Row>();
  private readonly idStarts: Set<string>;
  private last: Matched | undefined;
  private readonly lines = new Map<string | undefined, (Row | Row[])[]>();

  /** The tool that is chosen keeps its place among the tools, even with no session. */
  constructor(listing: Row[], directory: string | undefined, chosenTool: string | undefined) {
    const matches = matcherFor({ cwd: directory, hidden: true });
    const rows = listing.filter((row) => matches(row.session));
    const groups = Map.groupBy(rows, (row) => row.session.tool);
    const names = agents.map(({ name }) => name).filter((name) => groups.has(name) || name === chosenTool);
    const projects = [...new Set(rows.map(({ project }) => project))];
    this.rows = rows;
    this.byKey = new Map(rows.map((row) => [row.session.key, row]));
    this.idStarts = new Set(rows.map(({ id }) => id.slice(0, MIN_ID)));
    this.tools = new Map(names.map((name) => [name, groups.get(name)?.length ?? 0]));
    this.sharedProject = projects.length === 1 ? projects[0] : undefined;
    this.projectWidth = projects.length === 1 ? 0 : widest(projects);
  }

  /** Gives the rows that have every word. As a text grows, only the last matches are looked at again. */
  matching(tool: string | undefined, words: string[]): Row[] {
    const { last } = this;
    const mayBeId = (word: string): boolean => this.idStarts.has(bareId(word).slice(0, MIN_ID));
    const isNarrower = last?.words.every((word, at) => words[at]?.startsWith(word)) && !words.some(mayBeId);
    let rows = this.rows;
    if (last && isNarrower && last.tool === tool) rows = last.rows;
    else if (tool) rows = rows.filter((row) => row.session.tool === tool);
    for (const word of words) {
      const id = mayBeId(word) && bareId(word);
      rows = rows.filter((row) => row.searchable.includes(word) || (id && row.id.startsWith(id)));
    }
    this.last = { tool, words, rows };
    return rows;
  }

  /** A hit is shown on its session's own row, whose topic was told apart from all the others. Those not matched follow. */
  withHits(matched: Row[], hits: Row[]): Row[] {
    const rows = [...matched];
    for (const found of hits) {
      const listed = this.byKey.get(found.session.key);
      const at = listed ? matched.indexOf(listed) : -1;
      rows[at < 0 ? rows.length : at] = this.hitRows.getOrInsertComputed(found, () => ({
        ...(listed ?? found),
        hit: found.hit,
      }));
    }
    return rows;
  }

  /** Gives a tool's rows with each run by scripts as one, unless that has been opened or there is nothing else. */
  folded(tool: string | undefined, opened: Set<string>): Row[] {
    const all = this.matching(tool, []);
    const lines = this.lines.getOrInsertComputed(tool, () => foldScriptRuns(all, ({ session }) => session));
    if (lines.length === all.length || lines.every(Array.isArray)) return all;
    return lines.flatMap((line) => {
      if (!Array.isArray(line) || line.some(({ session }) => opened.has(session.key))) return line;
      return { ...(line[0] as Row), folded: line };
    });
  }
}
