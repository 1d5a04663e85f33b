import { expect, test } from "bun:test";
import { join } from "node:path";
import { lintSource } from "@secretlint/core";
import { creator } from "@secretlint/secretlint-rule-preset-recommend";
import { listFiles, readText } from "../../src/platform/files";
import { redact } from "../../src/session/redact";
import { sanitize } from "../../src/session/text";
import { JudgeHome } from "../features/knowledge/judge/support";
import { snapshot } from "../support/catalog";
import { ROUNDS, seeded, TIMEOUT_MS } from "./faults";

const random = seeded("secrets");
const HEX = "0123456789abcdef";
const chars = (count: number, alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") =>
  Array.from({ length: count }, () => random.pick([...alphabet])).join("");

/** Each gives a credential's public opening, its secret part, and what follows. */
const CREDENTIALS = [
  () => [`gh${random.pick([..."pousr"])}_`, chars(36)],
  () => ["github_pat_", `${chars(22)}_${chars(59)}`],
  () => ["glpat-", chars(20)],
  () => ["npm_", chars(36)],
  () => ["sk-ant-api03-", `${chars(93)}AA`],
  () => ["sk-proj-", `${chars(74)}T3BlbkFJ${chars(74)}`],
  () => ["sk-", `${chars(20)}T3BlbkFJ${chars(20)}`],
  () => ["sk_live_", chars(24)],
  () => ["xoxb-", `${chars(12, "123456789")}-${chars(12, "123456789")}-${chars(24)}`],
  () => ["https://hooks.slack.com/services/", `T${chars(8, "ABC123")}/B${chars(8, "ABC123")}/${chars(24)}`],
  () => ["SG.", `${chars(22)}.${chars(43)}`],
  () => ["shpat_", chars(32, HEX)],
  () => ["lin_api_", chars(40)],
  () => ["gsk_", chars(52)],
  () => ["hf_", chars(34, "abcdefghXYZ")],
  () => ["ops_", `eyJ${chars(300)}fQ==`],
  () => ["ntn_", chars(11, "123456789") + chars(35)],
  () => ["dckr_pat_", chars(27)],
  () => ["figd_", chars(40)],
  () => ["dapi", chars(32, HEX)],
  () => ["hvs.", chars(95)],
  () => ["glsa_", `${chars(32)}_${chars(8, HEX)}`],
  () => ["vcp_", chars(56)],
  () => ["tskey-auth-", `${chars(12)}-${chars(32)}`],
  () => ["AWS_SECRET_ACCESS_KEY=", chars(40)],
  () => [`${random.pick(["postgres", "mysql", "mongodb+srv", "https"])}://app:`, chars(14), "@db.example.org/shop"],
];

const SURROUNDINGS = [
  (text: string) => `the key is ${text} now`,
  (text: string) => `请用${text}，谢谢`,
  (text: string) => `run \`${text}\`.`,
  (text: string) => JSON.stringify({ stdout: `keys:\n${text}\n` }),
  (text: string) => `    12→${text}\r\n`,
  (text: string) => `\x1b[32m${text}\x1b[0m`,
  (text: string) => `+const value = '${text}';`,
];

async function secretlint(content: string) {
  const source = { content, filePath: "transcript.txt", contentType: "text" as const };
  const { messages } = await lintSource({ source, options: { config: { rules: [{ id: "preset", rule: creator }] } } });
  return messages.filter(({ message }) => !message.includes("[redacted]"));
}

test(
  "a credential is masked wherever it stands, and secretlint finds none left",
  async () => {
    const [leaked, raw] = [new Set(), []];
    for (let round = 0; round < 500 * ROUNDS; round++) {
      const [opening, secret, rest = ""] = random.pick(CREDENTIALS)();
      const text = random.pick(SURROUNDINGS)(opening + secret + rest);
      const masked = sanitize(text);
      if (masked.includes(secret.slice(-12))) leaked.add(opening);
      expect(sanitize(masked)).toBe(masked);
      raw.push(text);
    }
    expect([...leaked]).toEqual([]);
    const text = raw.slice(0, 300).join("\n");
    expect((await secretlint(text)).length).toBeGreaterThan(100);
    expect(await secretlint(sanitize(text))).toEqual([]);
  },
  TIMEOUT_MS,
);

test("hashes, ids and cw's own source are left alone", () => {
  const ordinary = [
    () => `commit ${chars(40, HEX)}`,
    () => `sha256:${chars(64, HEX)}`,
    () => `"integrity": "sha512-${chars(86)}=="`,
    () => `session ${random.uuid()}`,
    () => `toolu_01${chars(22)}`,
    () => `dist/index-${chars(8)}.js`,
  ];
  for (let round = 0; round < 1000 * ROUNDS; round++) {
    const text = random.pick(SURROUNDINGS)(random.pick(ordinary)());
    expect(redact(text)).toBe(text);
  }
  const source = listFiles(join(import.meta.dir, "../../src")).flatMap((path) => readText(path).split("\n"));
  expect(source.filter((line) => redact(line) !== line)).toEqual([]);
});

const OPENINGS = [
  ...CREDENTIALS.map((credential) => credential()[0]),
  ...["eyJ", "eyJaaaaaaaa.", ".eyJ", "password=", 'token: "', "Bearer ", "Bearer a", "curl ", "curl -u a", "mysql -p"],
  ...["://", "://a:", "-----BEGIN PRIVATE KEY-----", "-----BEGIN PRIVATE KEY", ";base64,", " --token ", " --a-"],
  ...["密码", "\x1b[", "a.", "cookie=", "a,pw\n", "pw|pw|\n-|-|\n"],
];

// Linear work on these takes a moment, and quadratic work far longer than a test is given.
test.each([...OPENINGS.map((opening) => ["", opening]), ...[...'.a \\")'].map((filler) => ["token=", filler])])(
  "%j and then a megabyte of %j is got through",
  (start, repeated) => {
    const key = `ghp_${chars(36)}`;
    expect(sanitize(`${start}${repeated.repeat(1e6 / repeated.length)}\x1b[0m\n\n: ${key}`).includes(key)).toBe(false);
  },
);

test("a key reaches no note, summary, export, machine index or judge", async () => {
  using home = new JudgeHome();
  const key = `ghp_${chars(36)}`;
  const { id } = home.session("claude", { steps: [{ user: `use ${key}` }, { run: `echo ${key}`, output: key }] });
  home.mkdir(".config/crossweave/machines");
  // This judge gives the key back, as one that had met it elsewhere could.
  home.judge(`## Done\n- Used ${key}\n\n## Why\n- Asked\n\n## Open\n- None`);
  const runs = [await home.cw("note", id)];
  home.judge(`1: Used ${key}`);
  for (const args of [
    ["summarize", id],
    ["export"],
    ["machines", "--publish"],
    ["load", "--session", id],
    ["search", "use"],
  ])
    runs.push(await home.cw(...args));
  expect(runs.map(({ code }) => code)).toEqual(runs.map(() => 0));
  const written = Object.entries(snapshot(home.dir)).filter(([path]) => !/\.claude|\.test-bin/.test(path));
  expect(JSON.stringify([runs, written])).not.toContain(key);
});
