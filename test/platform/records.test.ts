import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { readRecords } from "../../src/platform/records";
import { TempHome } from "../support/home";

const TEXT = 'say "hi", {"a":{}} in C:\\dir\\ 握手 {';
const blocks = [
  { type: "text", text: TEXT },
  { type: "toolCall", id: "c1", name: "bash", arguments: {} },
];

/** Each makes records in the manner of one family of agents. */
const FAMILIES = {
  claude: (id) => ({ parentUuid: null, isSidechain: false, message: { content: blocks }, type: "user", uuid: id }),
  codex: (id) => ({ timestamp: id, type: "response_item", payload: { type: "message", content: blocks } }),
  pi: (id) => ({ type: "message", id, parentId: null, timestamp: 1, message: { role: "user", content: blocks } }),
  copilot: (id) => ({ type: "user", data: { files: [{ type: "blob", data: TEXT }] }, id, timestamp: 1, parentId: 0 }),
};

const bytesOf = (...parts) =>
  Buffer.concat(parts.map((part) => Buffer.from(part.constructor === Object ? JSON.stringify(part) : part)));

async function read(path, from = 0) {
  const records = [];
  return { ...(await readRecords(path, (record) => void records.push(record), from)), records };
}

test.each(Object.entries(FAMILIES))("a %s record cut at any byte costs that record alone", async (_, make) => {
  using home = new TempHome();
  const [first, next, last] = ["a", "b", "c"].map(make);
  const whole = bytesOf(make("cut"));
  for (let length = 1; length < whole.length; length++) {
    const cut = whole.subarray(0, length);
    for (const middle of [
      [cut, next],
      [next, cut],
      [cut, "\n", next],
      [cut, "\0\0\0", next],
      [cut, next, cut],
      [cut, cut, next],
      ["\0\0", whole.subarray(length), next],
    ]) {
      const bytes = bytesOf(first, "\n", ...middle, "\n", last, "\n");
      const { records, skipped, offset } = await read(home.write("log.jsonl", bytes));
      expect([records, skipped > 0, offset], String(bytes)).toEqual([[first, next, last], true, bytes.length]);
    }
  }
});

test("a record that follows a cut in place of a value is known by the cut record, or by an earlier one", async () => {
  using home = new TempHome();
  const [message, title] = [FAMILIES.claude("a"), { type: "title", title: "Retry", sessionId: "s" }];
  const cut = '{"parentUuid":null,"message":';
  expect((await read(home.write("a", bytesOf(cut, message, "\n")))).records).toEqual([message]);
  expect((await read(home.write("b", bytesOf(title, "\n", cut, title, "\n")))).records).toEqual([title, title]);
});

test("a file read as it grows, byte by byte, gives what one read gives", async () => {
  using home = new TempHome();
  const [a, b, c, d, e, f] = [..."abcdef"].map(FAMILIES.pi);
  const inCharacter = bytesOf(a).subarray(0, bytesOf(a).indexOf("握") + 1);
  const bytes = bytesOf(a, b, "\r\n", inCharacter, c, "\0\0", d, '{"type":', e, "\n", inCharacter, "\n", f);
  const path = home.write("log.jsonl", "");
  const grown = { records: [], skipped: 0, offset: 0 };
  for (const byte of bytes) {
    appendFileSync(path, Buffer.of(byte));
    const { records, skipped, offset } = await read(path, grown.offset);
    Object.assign(grown, { records: [...grown.records, ...records], skipped: grown.skipped + skipped, offset });
  }
  expect(grown).toEqual({ records: [a, b, c, d, e, f], skipped: 4, offset: bytes.length });
  expect(await read(path)).toEqual(grown);
});

test("an indented document gives none of the objects inside it", async () => {
  using home = new TempHome();
  const path = home.write("log.jsonl", '{\n "a": {"type":"x"},\n "b": [{"type":"y"}],\n "c": {"type":"z"}\n}\n');
  expect((await read(path)).records).toEqual([]);
});

// Linear work on these takes a moment, and quadratic work far longer than a test is given.
test.each(['{"a":', "[", '{"a', "\\", '"', '{"a":1},', " ", "\0"])(
  "a long cut record of %j is got through",
  async (run) => {
    using home = new TempHome();
    const record = FAMILIES.codex("a");
    const path = home.write("log.jsonl", bytesOf('{"cut":', run.repeat(2e6 / run.length), "x", record, "\n"));
    expect((await read(path)).records).toEqual([record]);
  },
);
