import { expect, test } from "bun:test";
import { Random } from "../../scripts/made-up/random";
import { maskInPlace } from "../../src/session/mask-in-place";

const KEY = `ghp_${"a1B2".repeat(9)}`;
const masked = (text: string, path = "a.jsonl") => maskInPlace(path, Buffer.from(text)).toString();
const line = (record: unknown) => `${JSON.stringify(record)}\n`;

test.each([
  ["a string of its own", { a: KEY }, { a: "[redacted]" }],
  ["prose", { a: `use\n${KEY} "now"` }, { a: 'use\n[redacted] "now"' }],
  ["a name", { [KEY]: 1 }, { "[redacted]": 1 }],
  ["a value that its name gives away", { password: "hunter-22", n: 1 }, { password: "[redacted]", n: 1 }],
  ["a quoted assignment", { a: 'password = "hunter-22"' }, { a: 'password = "[redacted]"' }],
  [
    "JSON inside a string",
    { arguments: JSON.stringify({ cmd: 'DB_PASSWORD="hunter-22" make' }) },
    { arguments: JSON.stringify({ cmd: 'DB_PASSWORD="[redacted]" make' }) },
  ],
  ["coloured output", { a: `ghp_\x1b[1m${KEY.slice(4)}\x1b[0m ok` }, { a: "[redacted] ok" }],
  [
    "a private key",
    { a: `-----BEGIN PRIVATE KEY-----\n${"QUJD".repeat(16)}\n-----END PRIVATE KEY-----` },
    { a: "[redacted]" },
  ],
  [
    "the lines of a patch",
    { lines: [" a", "+-----BEGIN PRIVATE KEY-----", `+${"QUJD".repeat(16)}`, "+-----END PRIVATE KEY-----", " b"] },
    { lines: [" a", "+[redacted]", "+[redacted]", "+[redacted]", " b"] },
  ],
  [
    "a patch that names it on another line",
    { lines: ["+- name: DB_PASSWORD", '+  value: "hunter-22"'] },
    { lines: ["+- name: DB_PASSWORD", '+  value: "[redacted]"'] },
  ],
  [
    "a command's words",
    { argv: ["sshpass", "-p", "hunter-22", "ssh a"] },
    { argv: ["sshpass", "-p", "[redacted]", "ssh a"] },
  ],
])("a secret is masked in %s, and masking again changes nothing", (_, record, expected) => {
  expect(masked(line(record))).toBe(line(expected));
  expect(masked(line(expected))).toBe(line(expected));
});

test("an escape does not hide a secret, and the rest of its record keeps its own spelling", () => {
  const record = (value: string) => `\ufeff{ "n" : 1.50, "b":"caf\\u00e9 \\/", "a": "${value}" }\r\n`;
  expect(masked(record(KEY.replace("g", "\\u0067")))).toBe(record("[redacted]"));
});

test("images, signatures and counts of tokens stay, even where they look like a secret", () => {
  const noise = new Random(1).bytes(900).toString("base64url");
  const image = `${"QUJD".repeat(80)}+AKIA${"A1".repeat(8)}+QUJD`;
  const record = (key: string) => ({
    signature: `${noise}-sk-${noise}`,
    encrypted_content: `${noise}-sk-${noise}`,
    source: { data: image },
    image_url: `data:image/png;base64,${image}`,
    text: `see data:image/png;base64,${image} and ${key}`,
    usage: { input_tokens: 12345678, token: 123456 },
  });
  expect(masked(line(record(KEY)))).toBe(line(record("[redacted]")));
});

test("lines without a secret keep their bytes, whatever those are", () => {
  const around = (key: string) =>
    Buffer.concat([
      Buffer.from([0xff, 0xfe, 0, 10]),
      Buffer.from(`{"a":"石像 ${key}"}\nnot JSON: ${key}\n{"a":"torn{"b":"${key}"}\n`),
      Buffer.from(`{"a":"caf\xe9 ${key}"}\n{"a":"unfinished ${key}`, "latin1"),
    ]);
  expect(maskInPlace("a.jsonl", around(KEY))).toEqual(around("[redacted]"));
});

test("each kind of side file stays what it is", () => {
  const document = (value: string) => JSON.stringify({ env: [{ api_key: value }] }, null, 2);
  expect(masked(document("k3y-0123456789"), "state.json")).toBe(document("[redacted]"));
  expect(Bun.YAML.parse(masked(`name: ${KEY} leaked\n`, "workspace.yaml"))).toEqual({ name: "[redacted] leaked" });
  expect(masked(`\x1b[1mok\x1b[0m\r\n${KEY}\r\n`, "output.log")).toBe("\x1b[1mok\x1b[0m\r\n[redacted]\r\n");
  expect(masked(KEY, "shot.png")).toBe(KEY);
});
