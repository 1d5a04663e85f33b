import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { Random } from "../../scripts/made-up/random";
import { wordsOfBlock } from "../../src/catalog/search/block-words";
import { WORD_TABLES, WordIndex } from "../../src/catalog/search/word-index";

test("the vocabulary has the words of full and small segments, and loses those of a copy that is erased", () => {
  using db = new Database(":memory:", { strict: true });
  db.run(WORD_TABLES);
  const [index, random] = [new WordIndex(db), new Random(2)];
  const stock = Array.from({ length: 4000 }, () =>
    Array.from({ length: 7 }, () => random.pick([..."abcdefg"])).join(""),
  );
  const block = (id: number, own: string, padding: number) => {
    const text = `${own} ${Array.from({ length: padding }, () => random.pick(stock)).join(" ")}`;
    return { block: id, copy: id, words: wordsOfBlock([{ role: "user", text, turn: 0, seq: 0, time: 0 }]) };
  };
  index.update([block(1, "heron heronry", 300_000), block(2, "heron plover", 300_000)], []);
  index.update([block(3, "heron herons", 0)], []);
  expect(db.query("SELECT count(*) FROM totals").values()[0][0]).toBeGreaterThan(3000);
  expect([...index.startingWith("heron").keys()]).toEqual(["heron", "heronry", "herons"]);
  const sizes = index.among(["heron", "plover", "curlew", "heron"]);
  expect([...sizes.keys()]).toEqual(["heron", "plover"]);
  expect(sizes.get("heron")).toBeGreaterThan(2 * sizes.get("plover"));

  index.erase((copy) => copy === 1);
  expect([...index.startingWith("heron").keys()]).toEqual(["heron", "herons"]);
  expect([...index.among(["plover"]).keys()]).toEqual(["plover"]);
});

test("a block's messages keep their positions, places and turns", () => {
  using db = new Database(":memory:", { strict: true });
  db.run(WORD_TABLES);
  const index = new WordIndex(db);
  const words = wordsOfBlock([
    { role: "user", text: "heron ".repeat(20_000), turn: 300, seq: 0, time: 0 },
    { role: "result", text: "not indexed", turn: 300, seq: 1, time: 0 },
    { role: "assistant", text: "plover", turn: 2, seq: 2, time: 0 },
  ]);
  index.update([{ block: 1, copy: 1, words }], []);
  expect(index.messageStarts(1)).toEqual([
    [0, 0, 300],
    [20_002, 2, 2],
  ]);
});
