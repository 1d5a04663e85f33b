export const MASK = "[redacted]";

/** Raise this version when `redact` masks differently, so that what the archive holds is masked again. */
export const REDACTOR_VERSION = 1;

/**
 * These credentials are known by their shape. In JSON and URLs, the escape before one ends in a letter or digit. A part
 * that something must follow is bounded, or a long run of openings would take quadratic time.
 */
const TOKEN = new RegExp(
  `(\\b|\\\\[nrt]|%[0-9A-F]{2})(?:${[
    "sk-(?=[\\w-]{0,200}\\d)[\\w-]{20,}",
    "sk-(?:ant|proj)-[\\w-]{20,}",
    "[sr]k_(?:live|test)_\\w{16,}",
    "shp(?:at|ca|pa|ss)_\\w{32,}",
    "gh[pousr]_[A-Za-z0-9]{30,}",
    "github_pat_\\w{22,}",
    "glpat-[\\w-]{20,}",
    "gsk_\\w{40,}",
    "x(?:ox[a-z]|app)-[\\w-]{10,}",
    "xai-\\w{40,}",
    "A[KS]IA[A-Z0-9]{16}\\b",
    "AIza[\\w-]{35}",
    "AGE-SECRET-KEY-1\\w{50,}",
    "ya29\\.[\\w-]{20,}",
    "npm_[A-Za-z0-9]{36,}",
    "hf_[A-Za-z0-9]{30,}",
    "hooks\\.slack\\.com/services/[\\w/]{20,}",
    "pypi-Ag[\\w-]{50,}",
    "lin_api_\\w{32,}",
    "dop_v1_\\w{60,}",
    "dapi[0-9a-f]{32}",
    "dckr_pat_[\\w-]{24,}",
    "figd_[\\w-]{40,}",
    "gl(?:sa|c)_[\\w+/=]{32,}",
    "hv[sbr]\\.[\\w-]{80,}",
    "ntn_[A-Za-z0-9]{40,}",
    "ops_eyJ[\\w+/=-]{100,}",
    "tskey-[a-z]{3,8}-[\\w-]{30,}",
    "vc[piark]_[A-Za-z0-9]{40,}",
    "SG\\.[\\w-]{16,}\\.[\\w-]{16,}",
    "eyJ[\\w-]{8,4000}\\.eyJ[\\w-]{8,}\\.[\\w-]*",
  ].join("|")})`,
  "g",
);

// A key whose output was cut has no END line; its base64 lines, numbered or not, are masked all the same.
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:(?!-----BEGIN)[\s\S]){40,20000}?-----END [A-Z ]*-----|(?:(?:\\n|[\s\d→|-]){1,12}[A-Za-z0-9+/=]{16,})+)/g;
const URL_PASSWORD = /(:\/\/[^\s:/@"'<>]{0,100}:)(?![$%{<*[])[^\s/"'<>]{1,200}(?=@[\w[])/g;
const INLINE_DATA = /(;base64,)[A-Za-z0-9+/=]{200,}/g;

const SECRET_NAME =
  "pass(?:word|wd|phrase)|_pass|_pwd|secret(?:_key_base)?|token|(?:api|access|secret|private|account|auth)[_-]?key";
const ASSIGNMENT = new RegExp(
  `(${SECRET_NAME}|authorization)(\\\\?["']?[ \\t]{0,8}(?:=>|[:=])[ \\t]{0,8})(\\\\?["'])?((?:bearer|basic|token) )?([^\\s"'\`\\\\]{4,})`,
  "gi",
);
const OPTION = /( --(?:[a-z]+-)?(?:password|secret|token|api-key))( )(["'])?()([^\s"'`\\]{4,})/g;
const CURL_PASSWORD = /(\bcurl [^\n]{0,500}?(?:-u|--user)[ =]?["']?[^\s:"']{1,100}:)(?![$%{<*[])[^\s"']{3,}/g;
const CHINESE_LABEL = /((?:密码|密碼|密钥|密鑰|口令)[ \t]?(?:[:：=]|是)[ \t]?)(?![$%{<*[])[!-~]{6,}/g;
const PASSPHRASE = /(pass(?:word|phrase)["']?[ \t]{0,8}[:=][ \t]{0,8}(["'])\[redacted\]) [^"'\n]{1,200}(?=\2)/gi;
const BEARER = /(Bearer )(?=[\w.~+/-]*\d)[\w.~+/=-]{20,}/g;
const PLACEHOLDER = /^[$%{<[(*&=:]|^(?:x+|\.+|true|false|null|none|undefined|string)\W*$/i;

/** The value after a name such as `password` may be a secret, or only code that mentions one. */
function isSecretValue(name: string, separator: string, quoted: boolean, value: string): boolean {
  if (PLACEHOLDER.test(value)) return false;
  const mixed = /\d/.test(value) && /[a-z]/i.test(value);
  const isPassword = /pass|pwd|secret/i.test(name);
  if (quoted) return isPassword || (mixed && value.length >= 8) || value.length >= 24;
  if (/^[a-z_][\w.]*[([]|^[a-z_]\w*(?:\.[a-z_]\w*)+[,;)]*$/i.test(value)) return false;
  // A .env file or a shell writes NAME=value.
  if (separator === "=" && name === name.toUpperCase()) return isPassword || mixed || value.length >= 16;
  return mixed && value.length >= (isPassword ? 6 : 12);
}

function maskAssignment(whole: string, name: string, separator: string, quote = "", scheme = "", value = ""): string {
  const secret = scheme
    ? !PLACEHOLDER.test(value) && value.length >= 8
    : isSecretValue(name, separator, !!quote, value);
  return secret ? name + separator + quote + scheme + MASK : whole;
}

/** Private keys are the only secrets that span lines. Masking them here leaves every line where it was. */
export function redactKeysByLine(text: string): string {
  return text.replace(PRIVATE_KEY, (key) => key.replace(/.+/g, MASK));
}

/** `redact` masks credentials, and drops inline image data. Masking twice changes nothing more. */
export function redact(text: string): string {
  let masked = text.replace(TOKEN, `$1${MASK}`).replace(ASSIGNMENT, maskAssignment);
  if (masked.includes("PRIVATE KEY")) masked = masked.replace(PRIVATE_KEY, MASK);
  if (masked.includes("://")) masked = masked.replace(URL_PASSWORD, `$1${MASK}`);
  if (masked.includes(" --")) masked = masked.replace(OPTION, maskAssignment);
  if (masked.includes(`${MASK} `)) masked = masked.replace(PASSPHRASE, "$1");
  if (masked.includes("curl ")) masked = masked.replace(CURL_PASSWORD, `$1${MASK}`);
  if (masked.includes("密") || masked.includes("口令")) masked = masked.replace(CHINESE_LABEL, `$1${MASK}`);
  if (masked.includes("Bearer ")) masked = masked.replace(BEARER, `$1${MASK}`);
  return masked.includes(";base64,") ? masked.replace(INLINE_DATA, "$1[data]") : masked;
}
