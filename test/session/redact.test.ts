import { expect, test } from "bun:test";
import { lintSource } from "@secretlint/core";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";
import { Random } from "../../scripts/made-up/random";
import { redact } from "../../src/session/redact";
import { oneLine, sanitize } from "../../src/session/text";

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

test.each([
  "commit 142950e16bc2cc936bc4c7cae51856a1427a7cad",
  "id 01a2d53a-7eb3-7671-9a46-debf73a81a6a",
  "const token = await getToken(user);",
  "token = self.next_token2",
  "password: string;",
  "if (token === other) return;",
  "PASSWORD=$DB_PASSWORD",
  'token: "identifier"',
  "max_tokens: 4096",
  "pass --token instead",
  "tokens.map(token => token2.text)",
  "https://example.com:8080/a@b",
  "class task-sk-a-very-long-css-class-name-here",
  "disk-usage-report-for-2026-quarter-one",
])("leaves %j alone", (text) => expect(redact(text)).toBe(text));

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
