import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { Random } from "../../scripts/made-up/random";
import { SIGNATURE_BITS, SIGNATURE_WORDS } from "../../src/catalog/search/signature";
import { SIGNATURE_TABLES, SignatureIndex } from "../../src/catalog/search/signature-index";

test("slots are found, and erased, in a full group, in a lone segment and while they wait", () => {
  using db = new Database(":memory:", { strict: true });
  db.run(SIGNATURE_TABLES);
  const [index, random] = [new SignatureIndex(db), new Random(1)];
  const usedBits = Array.from({ length: 40 }, () => random.below(SIGNATURE_BITS));
  let slots = Array.from({ length: 9500 }, (_, block) => {
    const own = usedBits.filter(() => random.chance(0.3));
    const bits = new Int32Array(SIGNATURE_WORDS);
    for (const bit of own) bits[bit >>> 5] |= 1 << (bit & 31);
    return { block, copy: block % 50, lane: block % 2, bits, own };
  });
  for (let from = 0; from < slots.length; from += 700) index.update(slots.slice(from, from + 700), []);

  function compareWithPlainScan() {
    const find = index.finder();
    for (let round = 0; round < 30; round++) {
      const bits = Array.from({ length: 1 + random.below(4) }, () => random.pick(usedBits));
      const found = [];
      find(bits, (...slot) => found.push(slot));
      const expected = slots.filter(({ own }) => bits.every((bit) => own.includes(bit)));
      expect(found).toEqual(expected.map(({ block, copy, lane }) => [block, copy, lane]));
    }
  }
  compareWithPlainScan();
  index.erase((copy) => copy === 3 || copy === 44);
  slots = slots.filter(({ copy }) => copy !== 3 && copy !== 44);
  compareWithPlainScan();
});

test("a large index tops up its last segment, through the end of a group and after an erasure", () => {
  using db = new Database(":memory:", { strict: true });
  db.run(SIGNATURE_TABLES);
  const index = new SignatureIndex(db);
  const slots = Array.from({ length: 16_100 }, (_, block) => {
    const bits = new Int32Array(SIGNATURE_WORDS);
    bits[block % 7] = 1;
    return { block, copy: block + 1, lane: 0, bits };
  });
  const blocksWith = (bits: number[]) => {
    const found = [];
    index.finder()(bits, (block, copy) => copy && found.push(block));
    return found;
  };
  index.update(slots.slice(0, 15_500), []);
  index.erase((copy) => copy === 15_402);
  for (let end = 15_550; end <= slots.length; end += 50) {
    index.update(slots.slice(end - 50, end), []);
    const blocks = [...Array(end).keys()].filter((block) => block !== 15_401);
    expect(blocksWith([])).toEqual(blocks);
    expect(blocksWith([32])).toEqual(blocks.filter((block) => block % 7 === 1));
    expect(db.query("SELECT count(*) FROM pending").values()[0][0]).toBeLessThan(100);
  }
});

test("a long query finds every slot that has its bits, although only the rarest are read", () => {
  using db = new Database(":memory:", { strict: true });
  db.run(SIGNATURE_TABLES);
  const [index, random] = [new SignatureIndex(db), new Random(2)];
  const query = Array.from({ length: 250 }, (_, at) => at * 97);
  const slots = Array.from({ length: 5500 }, (_, block) => {
    const bits = new Int32Array(SIGNATURE_WORDS);
    // Three bits in four are in every slot, and so rule out none.
    for (const bit of query)
      if (block % 500 === 7 || bit % 4 > 0 || random.chance(0.5)) bits[bit >>> 5] |= 1 << (bit & 31);
    return { block, copy: block, lane: 0, bits };
  });
  index.update(slots, []);
  const found = [];
  index.finder()(query, (block) => found.push(block));
  expect(found).toEqual(Array.from({ length: 11 }, (_, at) => at * 500 + 7));
});
