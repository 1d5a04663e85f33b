// Sessions' titles, which change while their blocks do not. Their words are segment 0 of the word index.
import type { Database } from "bun:sqlite";
import { fold } from "./fold";
import { forEachWord } from "./words";

export const TITLE_TABLE = "CREATE TABLE titles (copy INTEGER PRIMARY KEY, folded TEXT)";

/** A longer title is a first prompt, whose words are in the index as such. */
const MAX_NAME_CHARS = 80;

export class TitleIndex {
  constructor(private readonly db: Database) {}

  /** Sets the titles of some copies, or removes those that are undefined. */
  set(titles: Iterable<[copy: number, title: string | undefined]>): void {
    const { db } = this;
    // A title's word has no places, and its piece is the copy.
    const addWord = db.query("INSERT OR IGNORE INTO postings VALUES (0, ?, ?, x'00')");
    const removeWord = db.query("DELETE FROM postings WHERE segment = 0 AND word = ? AND piece = ?");
    const forWords = (folded: string | undefined, visit: (word: string) => void): void =>
      forEachWord(folded && folded.length <= MAX_NAME_CHARS ? folded : "", visit);
    for (const [copy, title] of titles) {
      const [before, folded] = [this.of(copy), title && fold(title)];
      if (before === folded) continue;
      forWords(before, (word) => removeWord.run(word, copy));
      forWords(folded, (word) => addWord.run(word, copy));
      if (folded === undefined) db.query("DELETE FROM titles WHERE copy = ?").run(copy);
      else db.query("INSERT OR REPLACE INTO titles VALUES (?, ?)").run(copy, folded);
    }
  }

  /** Makes these the only titles. */
  setAll(titles: [copy: number, title: string][]): void {
    const kept = new Set(titles.map(([copy]) => copy));
    this.erase((copy) => !kept.has(copy));
    this.set(titles);
  }

  erase(isGone: (copy: number) => boolean): void {
    const known = this.db.query("SELECT copy FROM titles").values().flat() as number[];
    this.set(known.filter(isGone).map((copy) => [copy, undefined]));
  }

  /** The copies whose title has one of some words, each with that word. */
  withWords(words: string[]): [copy: number, word: string][] {
    const sql = "SELECT piece, word FROM json_each(?) CROSS JOIN postings ON segment = 0 AND word = value";
    return this.db.query(sql).values(JSON.stringify(words)) as [number, string][];
  }

  /** The titles that hold some folded text, in any case. It reads them all. */
  holding(text: string): [copy: number, folded: string][] {
    const pattern = `%${text.replace(/[%_\\]/g, "\\$&")}%`;
    const sql = "SELECT copy, folded FROM titles WHERE folded LIKE ? ESCAPE '\\'";
    return this.db.query(sql).values(pattern) as [number, string][];
  }

  private of(copy: number): string | undefined {
    return this.db.query("SELECT folded FROM titles WHERE copy = ?").values(copy)[0]?.[0] as string | undefined;
  }
}
