import { expect, test } from "bun:test";
import { lintSource } from "@secretlint/core";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";
import { Random } from "../../scripts/made-up/random";
import { redact } from "../../src/session/redact";
import { oneLine, sanitize } from "../../src/session/text";
import { fillIn, readCases, withMasks } from "./masking/cases";

// Made at run time, so that no scanner takes this file for a leak.
const random = new Random(7);
const chars = (count: number, alphabet = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789") =>
  `${Array.from({ length: count - 1 }, () => random.pick([...alphabet])).join("")}7`;
const keyBody = `MII${chars(61)}\n${chars(64)}\n${chars(64)}`;
const dashes = "-----";

const SECRETS: [before: string, secret: string, after: string][] = [
  ["sk-ant-api03-", `${chars(93)}AA`, ""],
  ["key is sk-", chars(32), "."],
  ["ghp_", chars(36), ""],
  ["github_pat_", chars(82), ""],
  ["npm_", chars(36), ""],
  ["AKIA", chars(16, "ABCDEFGH234"), ""],
  ["AIza", chars(35), ""],
  ["xoxb-1234567890-", chars(24), ""],
  [`eyJ${chars(20)}.eyJ${chars(30)}.`, chars(43), ""],
  ["AWS_SECRET_ACCESS_KEY=", chars(40), "\n"],
  ["curl -s -u deploy:", "hunter-two", " https://example.com"],
  ["数据库密码：", "hunter-two", "，请保密"],
  ['passphrase: "correct ', "horse battery", '"'],
  ["DB_PASSWORD=", "hunter-two", "\nPORT=1"],
  ['{"password": "', "swordfish", '"}'],
  ['{\\"api_key\\":\\"', chars(20), '\\"}'],
  ["client_secret: ", chars(20), "\n"],
  ["postgres://app:", chars(12), "@db.internal:5432/shop"],
  ["curl -H 'Authorization: Bearer ", chars(30), "'"],
  ["Authorization: Basic ", "dXNlcjpwYXNzd29yZA==", ""],
  [`${dashes}BEGIN RSA PRIVATE KEY${dashes}\n`, keyBody, `\n${dashes}END RSA PRIVATE KEY${dashes}`],
  [`${dashes}BEGIN OPENSSH PRIVATE KEY${dashes}\n`, keyBody, "\n[output cut]"],
  ['{"stdout":"keys:\\nghp_', chars(36), '"}'],
  ["https://example.com/?next=key%3Dghp_", chars(36), ""],
  ["SECRET_KEY_BASE=", chars(64), "\n"],
  ["'password' => '", "swordfish", "',"],
  ["docker login --password ", chars(12), " registry"],
  ["deploy --auth-token '", chars(32), "'"],
  ["我的密钥是sk-", chars(32), "请保密"],
];

test.each(SECRETS)("masks what follows %j", async (before, secret, after) => {
  const masked = redact(`note: ${before}${secret}${after}`);
  for (const line of secret.split("\n")) expect(masked).not.toContain(line);
  expect(masked).toStartWith("note: ");
  expect(redact(masked)).toBe(masked);
  const source = { content: masked, filePath: "transcript.txt", contentType: "text" as const };
  const { messages } = await lintSource({ source, options: { config: { rules: [{ id: "preset", rule: creator }] } } });
  expect(messages.filter(({ message }) => !message.includes("[redacted]"))).toEqual([]);
});

const [secrets, ordinary] = ["secrets", "ordinary"].map((name) => readCases(`${import.meta.dir}/masking/${name}.txt`));
const FILLINGS = 10;

test.each(secrets)("masks the value, and nothing more, in %j", (line) => {
  for (let seed = 0; seed < FILLINGS; seed++) {
    const text = fillIn(line, new Random(seed));
    expect(redact(text), text).toBe(withMasks(line));
  }
});

test.each(ordinary)("leaves %j alone", (line) => {
  const text = fillIn(line, random);
  expect(redact(text)).toBe(text);
});

test.each(["P@ssw0rd!", "Tr0ub4dor&3", "swordfish", "Pa$$w0rd", "x9#Lm2(qR)7", "123456", "CorrectHorse", "grün4711"])(
  "masks the whole of the password %j",
  (password) => {
    for (const line of ["DB_PASSWORD=«x»", "password: «x»", "mysql -p«x» db", "a://u:«x»@h/d", "Pwd=«x»;Port=1"])
      expect(redact(line.replace("«x»", () => password))).toBe(withMasks(line));
  },
);

test("a secret is found wherever it stands in a long text, and however long it is", () => {
  for (let length = 8150; length < 8200; length++)
    expect(redact(`${" ".repeat(length)}passphrase=${chars(12)}`).trim()).toBe("passphrase=[redacted]");
  for (const line of ["token=«x» next", '{"token":"«x»"}', "Cookie: sid=«x»; auth=«x»"])
    expect(redact(line.replaceAll("«x»", chars(5000)))).toBe(withMasks(line));
});

test("masking twice changes nothing more, whatever pieces of lines are joined", () => {
  const lines = [...secrets, ...ordinary];
  const piece = () => fillIn(random.pick(lines), random).slice(random.below(3) * 5) + random.pick([..." \n,;", ""]);
  for (let round = 0; round < 3000; round++) {
    const masked = redact(piece() + piece() + piece());
    expect(redact(masked)).toBe(masked);
  }
});

test("terminal escapes go, and cannot hide a key", () => {
  expect(sanitize("a\x1b[31mb\x1b]0;title\x07c\r\nd\be\u202ef")).toBe("abc\ndef");
  expect(sanitize(`ghp_${chars(10)}\x1b[0m${chars(26)}`)).toBe("[redacted]");
});

test("a line is masked before it is cut, and never cut through a character", () => {
  expect(oneLine(`${"x ".repeat(90)}ghp_${chars(36)}`)).toEndWith("[redacted]");
  expect(oneLine("😀".repeat(300))).toBe(`${"😀".repeat(99)}…`);
});

test("a key is found after a megabyte of near misses", () => {
  expect(redact(`${"sk-".repeat(350_000)} ghp_${chars(36)}`)).toEndWith("sk- [redacted]");
});
