// These rules know a secret by its own shape, with no name beside it.
import { matchAt, type Rule, skip, startsWord, textBefore } from "./scan";
import { isSecret } from "./values";

/** Each row has the openings that an issuer gives its credentials, and what follows them. */
const ISSUED: [openings: string, rest: RegExp][] = [
  ["sk-", /(?!ssh-|ecdsa-)(?:(?:ant|proj)-|(?=[\w-]{0,200}\d))[\w-]{20,}/y],
  ["sk_live_ sk_test_ rk_live_ rk_test_", /\w{16,}/y],
  ["ghp_ gho_ ghu_ ghs_ ghr_ hf_ whsec_ r8_", /[A-Za-z0-9]{30,}/y],
  ["github_pat_", /\w{22,}/y],
  ["glpat- glrt- gldt- glptt- GOCSPX- ya29. sq0atp- sq0csp-", /[\w-]{20,}/y],
  ["shpat_ shpca_ shppa_ shpss_ lin_api_ lsv2_pt_ lsv2_sk_", /\w{32,}/y],
  ["gsk_ xai- pplx- sbp_ rubygems_ dop_v1_ doo_v1_ dp.st. dp.pt.", /\w{40,}/y],
  ["xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", /(?=[\w-]{0,40}\d)[\w-]{10,}/y],
  ["AKIA ASIA", /[A-Z0-9]{16}\b/y],
  ["LTAI AKID", /(?=[A-Za-z]{0,30}\d)[A-Za-z0-9]{20,32}\b/y],
  ["AIza", /[\w-]{35}/y],
  ["AGE-SECRET-KEY-1", /\w{50,}/y],
  ["npm_", /[A-Za-z0-9]{36,}/y],
  ["pypi-Ag nvapi- PMAK- xkeysib-", /[\w-]{50,}/y],
  ["dapi", /[0-9a-f]{32}/y],
  ["dckr_pat_ tvly- pscale_pw_ pscale_tkn_", /[\w-]{24,}/y],
  ["figd_", /[\w-]{40,}/y],
  ["glsa_ glc_ sntrys_ sntryu_", /[\w+/=]{32,}/y],
  ["hvs. hvb. hvr. 1//0", /[\w-]{80,}/y],
  ["ntn_ vcp_ vci_ vca_ vcr_ vck_", /[A-Za-z0-9]{40,}/y],
  ["ops_eyJ ATATT3", /[\w+/=-]{100,}/y],
  ["tskey-", /[a-z]{3,8}-[\w-]{30,}/y],
  ["SG.", /[\w-]{16,}\.[\w-]{16,}/y],
  ["hooks.slack.com/services/", /[\w/]{20,}/y],
  ["discord.com/api/webhooks/", /\d{1,30}\/[\w-]{40,}/y],
];

function issuedRule([openings, rest]: (typeof ISSUED)[number]): Rule {
  return {
    cues: openings.split(" "),
    find(text, at, found, opening) {
      if (!text.startsWith(opening, at) || !startsWord(text, at)) return;
      const end = skip(rest, text, at + opening.length);
      if (end > at + opening.length) found.push({ start: at, end });
    },
  };
}

/** A JWT is found from its second part, so that a long run of first parts is not read over and over. */
const webToken: Rule = {
  cues: [".eyJ"],
  find(text, at, found) {
    const end = skip(/\.eyJ[\w-]{8,}\.[\w-]*/y, text, at);
    let start = at;
    while (end > at && /[\w-]/.test(text[start - 1] ?? "")) start--;
    const header = text.slice(start, at).search(/eyJ.{8}/);
    if (header >= 0) found.push({ start: start + header, end });
  },
};

const telegramToken: Rule = {
  cues: [":AA"],
  find(text, at, found) {
    const end = skip(/:AA[\w-]{33}(?![\w-])/y, text, at);
    const bot = end > at && /\d{8,10}$/.exec(textBefore(text, at, 10));
    if (bot) found.push({ start: at - bot[0].length, end });
  },
};

// Code that only names both ends has no base64 after the first. A key whose output was cut has no END line; its base64
// lines, numbered or not, are masked all the same.
export const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----(?:(?=[\s\S]{0,300}?[A-Za-z0-9+/]{40})(?:(?!-----BEGIN)[\s\S]){40,20000}?-----END [A-Z ]{1,60}-----|(?:(?:\\n|[\s\d→|-]){1,12}[A-Za-z0-9+/=]{16,})+)/y;

const privateKey: Rule = {
  cues: ["BEGIN "],
  find(text, at, found) {
    const start = at - "-----".length;
    const end = start < 0 ? start : skip(PRIVATE_KEY, text, start);
    if (end > start) found.push({ start, end });
  },
};

const inlineData: Rule = {
  cues: [";base64,"],
  find(text, at, found, cue) {
    const start = at + cue.length;
    const end = skip(/[A-Za-z0-9+/=]{200,}/y, text, start);
    if (end > start) found.push({ start, end, replacement: "[data]" });
  },
};

/** Digits before a slash, `?` or `#` are a port. Any other password may hold those characters, and `@` too. */
const USER_AND_PASSWORD = /(:\/\/[^\s:/"'<>[]{0,100}:)(?!\d{1,5}[/?#])([^\s/"'<>]{1,200}|[\w+/=]{12,200})@[\w[$]/y;

const urlCredentials: Rule = {
  cues: ["://"],
  find(text, at, found) {
    const user = matchAt(/:\/\/([\w-]{20,200})(?::[\w-]{0,20})?@/y, text, at)?.[1];
    if (user && isSecret(user, "maybe", "setting")) found.push({ start: at + 3, end: at + 3 + user.length });
    const [, opening = "", password] = matchAt(USER_AND_PASSWORD, text, at) ?? [];
    const start = at + opening.length;
    if (password && isSecret(password, "password", "setting")) found.push({ start, end: start + password.length });
  },
};

/** Go's MySQL driver takes `user:password@tcp(host)`. */
const goDataSource: Rule = {
  cues: ["@tcp("],
  find(text, at, found) {
    const password = /\w:([^\s"'`]+)$/.exec(textBefore(text, at, 100))?.[1];
    if (password && isSecret(password, "password", "setting")) found.push({ start: at - password.length, end: at });
  },
};

export const SHAPE_RULES: Rule[] = [
  ...ISSUED.map(issuedRule),
  webToken,
  telegramToken,
  privateKey,
  inlineData,
  urlCredentials,
  goDataSource,
];
