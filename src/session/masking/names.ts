// A name says how likely the value beside it is to be a secret.
import { wordSet, wordsOf } from "./words";

/** A password can be anything, a key is generated, and a `maybe` is a secret only if it is long and random. */
export type Kind = "password" | "key" | "maybe";

/** Every name that has a kind holds one of these, at the end of a word. */
export const NAME_CUES = `pass password passwd passphrase passcode pwd pw psk secret token key auth authorization
  credential credentials creds bearer sig -signature _pat salt appid sessid sessionid .sid`.split(/\s+/);

/** After its cue, a name may have only numbers and words that do not change what it names. */
export const NAME_ENDING =
  /(?:[_-]?(?:\d{1,8}|value|val|string|str|text|plain|raw|b64|base|hex|data|bytes|header|confirm(?:ation)?|old|new|prod(?:uction)?|dev(?:elopment)?|staging|test|live|local|default|primary|secondary|v\d)){0,3}(?![A-Za-z\d]|[_-][A-Za-z\d]|__[A-Za-z])/iy;

/** A name that holds one of these words is about a secret, or is a label or a flag. */
const ABOUT = wordSet(`is has use uses show hide forgot forgotten reset change invalid wrong incorrect missing no enter
  require need needs allow max min num existing pull tls toggle`);

const PASS_OWNERS = wordSet(`db database user admin root smtp mail email ftp ssh sudo become vault redis mysql pg
  postgres mongo sql ldap proxy wifi auth login key store default mqtt my`);
const KEY_OWNERS = wordSet(`api access secret private priv account auth app application master encryption signing
  license licence subscription client consumer shared service admin jwt hmac aes deploy session webhook`);
const OTHER_KEYS = wordSet(`public pub publishable site cache primary foreign sort partition row range hash idempotency
  object storage s file map index lookup unique group routing gpg pgp host socket websocket issue project translation
  data query dedupe dedup item node react`);
const OTHER_TOKENS = wordSet(`page next continuation cursor sync pagination cancel cancellation idempotency request
  change action output input`);

function kindOfWords(name: string, words: string[]): Kind | undefined {
  const [last = "", owner = ""] = words.toReversed();
  if (
    /(?:pass(?:word|wd|phrase|code)|pwd|psk)$|^(?:require|store|key|ssh|db)pass$|^(?:root|bind)pw$|^masterauth$/.test(
      last,
    )
  )
    return "password";
  if (last === "pass" || last === "pw")
    return !owner || PASS_OWNERS.has(owner) || name === name.toUpperCase() ? "password" : "maybe";
  if (last.endsWith("secret") || (last === "key" && owner === "secret") || last === "secretkey") return "password";
  if (last.endsWith("token")) return OTHER_TOKENS.has(owner) ? undefined : "key";
  if (last.endsWith("key")) {
    const qualifier = last.slice(0, -"key".length) || owner;
    return KEY_OWNERS.has(qualifier) ? "key" : OTHER_KEYS.has(qualifier) ? undefined : "maybe";
  }
  if (/^(?:auth|authorization|bearer|credentials?|creds)$/.test(last)) return "key";
  // An agent's `sessionId` is searched for, so only the spellings of web frameworks count.
  if (/sess(?:ion)?id$/.test(last) || name.endsWith("connect.sid")) return "key";
  return /^(?:sig|salt|pat|appid)$/.test(last) || /^X-(?:Amz|Goog)-Signature$/.test(name) ? "maybe" : undefined;
}

function classify(name: string): Kind | undefined {
  const kind = kindOfWords(name, wordsOf(name));
  return kind && wordsOf(name.slice(name.lastIndexOf(".") + 1)).some((word) => ABOUT.has(word)) ? "maybe" : kind;
}

const MAX_REMEMBERED = 10_000;
const remembered = new Map<string, Kind | null>();

/** The name is given up to the end of its cue. One that is no secret's has no kind. */
export function kindOf(name: string): Kind | undefined {
  let kind = remembered.get(name);
  if (kind === undefined) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    kind = classify(name) ?? null;
    // A slice would keep the whole text that it was cut from in memory.
    remembered.set(Buffer.from(name).toString(), kind);
  }
  return kind ?? undefined;
}
