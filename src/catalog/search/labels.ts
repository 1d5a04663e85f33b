// What is written about sessions rather than in them: their titles, the names that cw keeps, and their summaries.
import type { Catalog } from "../catalog";
import { SHORTENED } from "./forms";
import { ShortTexts } from "./short-texts";
import { type SoughtWord, textsWith } from "./sought";
import { holds, type Term } from "./terms";

export interface Label {
  copy: number;
  role: "title" | "summary";
  text: string;
}

export class Labels {
  /** Names and summaries are in files of their own, and few, so they are not indexed. */
  readonly kept: ShortTexts;
  private readonly keptLabels: Label[] = [];
  private readonly named = new Set<number>();
  private readonly holders = new Map<string, Set<number>>();
  private readonly titlesWith = new Map<string, [copy: number, folded: string][]>();

  /** A search of one part of each session has no labels. */
  constructor(
    private readonly catalog: Catalog,
    private readonly isOn: boolean,
  ) {
    const { table, names, summaries } = catalog;
    const keys = isOn ? [...names.keys(), ...Object.keys(summaries)] : [];
    for (const { copy, key } of keys.length > 0 ? table.withKeys(keys) : []) {
      const [name, summary] = [names.get(key), summaries[key]?.text];
      if (copy && name) this.named.add(copy);
      if (copy && name) this.keptLabels.push({ copy, role: "title", text: name });
      if (copy && summary) this.keptLabels.push({ copy, role: "summary", text: summary });
    }
    this.kept = new ShortTexts(this.keptLabels.map(({ text }) => text));
  }

  /** A copy's labels, its title first. */
  of(copy: number): Label[] {
    const kept = this.keptLabels.filter((label) => label.copy === copy);
    if (!this.isOn || this.named.has(copy)) return kept;
    return [{ copy, role: "title", text: this.catalog.table.titleOf(copy) }, ...kept];
  }

  /** The copies whose labels have a word, each with the weight of its best form there. */
  withWord(word: SoughtWord): Map<number, number> {
    const titled = this.isOn ? this.catalog.index.titles.withWords([...word.forms.keys()]) : [];
    const found = [
      ...titled.flatMap(([copy, form]) => (this.named.has(copy) ? [] : [[copy, word.forms.get(form) ?? 0] as const])),
      ...[...textsWith(this.kept, word)].map(([at, weight]) => [(this.keptLabels[at] as Label).copy, weight] as const),
    ];
    return new Map(found.filter(([, weight]) => weight > SHORTENED).sort((a, b) => a[1] - b[1]));
  }

  /** The copies whose labels may hold a term. */
  candidates(term: Term): Set<number> {
    return this.holders.getOrInsertComputed(term.text, () => {
      const kept = this.kept.matching(term).map((at) => (this.keptLabels[at] as Label).copy);
      const titled = this.isOn ? this.titlesNear(term).filter(([, folded]) => term.pattern.test(folded)) : [];
      return new Set([...kept, ...titled.map(([copy]) => copy)]);
    });
  }

  /** The first of a copy's labels that holds a term. */
  holding(term: Term, copy: number): Label | undefined {
    if (this.holders.get(term.text)?.has(copy) === false) return undefined;
    return this.of(copy).find(({ text }) => holds(text, term));
  }

  /** The titles with a term's longest word. A query's other spellings have that word too, and so need no reading of their own. */
  private titlesNear({ text }: Term): [copy: number, folded: string][] {
    const lower = text.toLowerCase();
    const [longest = lower] = lower.match(/[^\s_-]{4,}/g)?.sort((a, b) => b.length - a.length) ?? [];
    const word = this.titlesWith.keys().find((known) => lower.includes(known)) ?? longest;
    return this.titlesWith.getOrInsertComputed(word, () => this.catalog.index.titles.holding(word));
  }
}
