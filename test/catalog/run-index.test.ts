import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { Random } from "../../scripts/made-up/random";
import { RUN_TABLES, RunIndex } from "../../src/catalog/search/run-index";
import { fragmentsOf, signaturesOf } from "../../src/catalog/search/signature";
import { SignatureIndex } from "../../src/catalog/search/signature-index";
import { found } from "../support/catalog";
import { TempHome } from "../support/home";

const WORDS = ["grpc", "mqtt", "nginx", "jwt", "z", "zzzz", "aaaa"];
const BATCH_BLOCKS = 128;

/** Each word is in a few of 2,500 blocks, which reach the index in uneven steps. */
function filledIndex(db: Database) {
  db.run(RUN_TABLES);
  const [index, random] = [new RunIndex(db), new Random(1)];
  const blocks = Array.from({ length: 2500 }, (_, block) => {
    const words = WORDS.filter(() => random.chance(0.003));
    return { block, copy: block >> 4, words, ...signaturesOf(`plain ${words.join(", ").toUpperCase()}`)[0] };
  });
  for (let from = 0; from < blocks.length; from += 300) index.add(blocks.slice(from, from + 300));
  const batchesOf = (chosen) => new Set(chosen.map(({ block }) => Math.floor(block / BATCH_BLOCKS)));
  const passing = (word: string) => {
    const passes = index.testFor(fragmentsOf(word, word.length < 4).runs);
    return batchesOf(blocks.filter(({ block }) => passes(block)));
  };
  return { index, passing, holding: (word: string) => batchesOf(blocks.filter(({ words }) => words.includes(word))) };
}

test("exactly the batches that hold a short word pass", () => {
  using db = new Database(":memory:", { strict: true });
  const { passing, holding } = filledIndex(db);
  for (const word of WORDS) {
    expect(holding(word).size).toBeGreaterThan(0);
    expect(passing(word)).toEqual(holding(word));
  }
  for (const absent of ["grpd", "jw", "zzz"]) expect(passing(absent)).toEqual(new Set());
});

test("the batch of an erased copy no longer tells which words it held", () => {
  using db = new Database(":memory:", { strict: true });
  const { index, passing, holding } = filledIndex(db);
  index.erase((copy) => copy === 100);
  for (const word of [...WORDS, "grpd"]) expect(passing(word)).toEqual(holding(word).add(12));
});

test("forgetting a session wipes the fragments of a copy that a rewrite had replaced", async () => {
  using home = new TempHome();
  const word = "qzjxvkwqpfgh";
  const unwanted = home.session("claude", word);
  await home.cw("index");
  // These seal its signature, and put its next copy in another batch.
  const others = Array.from({ length: 1000 }, (_, at) => home.session("claude", `job ${at}`));
  await home.cw("index");
  writeFileSync(unwanted.path, readFileSync(unwanted.path, "utf8").replace(word, `${word} and more`));
  await home.cw("index");
  const traces = () => {
    using db = new Database(home.path(".cache/crossweave/index.db"), { strict: true });
    const blocks = [];
    new SignatureIndex(db).finder()(fragmentsOf(word, false).bits, (block) => blocks.push(block));
    const passes = (run: string) => new RunIndex(db).testFor(fragmentsOf(run, false).runs)(1);
    return { isSigned: blocks.includes(1), runsTell: passes("qzjx") !== passes("qzjw") };
  };
  expect(traces()).toEqual({ isSigned: true, runsTell: true });
  await home.cw("forget", unwanted.id, "--yes");
  expect(traces()).toEqual({ isSigned: false, runsTell: false });
  expect(await found(home, "job 999", "--exact")).toEqual([others[999].id]);
});

test("search, a new turn and forget all get past damaged rows", async () => {
  using home = new TempHome();
  const [kept, unwanted] = ["grpc", "mqtt"].map((output) =>
    home.session("claude", { steps: [{ user: "which protocol?" }, { run: "probe", output }] }),
  );
  const damage = async () => {
    await home.cw("index");
    using db = new Database(home.path(".cache/crossweave/index.db"));
    db.run("UPDATE runs SET batches = CAST(substr(batches, 1, length(batches) - 4) || 'oops' AS BLOB)");
  };
  await damage();
  expect(await found(home, "grpc")).toEqual([kept.id]);
  await damage();
  unwanted.add({ user: "and amqp" });
  expect(await found(home, "grpc")).toEqual([kept.id]);
  await damage();
  expect(await home.cw("forget", unwanted.id, "--yes")).toMatchObject({ code: 0 });
  expect([await found(home, "grpc"), await found(home, "mqtt")]).toEqual([[kept.id], []]);
});
