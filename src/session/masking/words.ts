// Names and values are judged by the words in them, and by whether they are made of words at all.

export function wordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Splits a name of any case style into lower-case words, without its digits. */
export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

/** For each letter from a to z, these are the letters that commonly follow it. They cover 96% of the pairs in code. */
const FOLLOWERS = `bcdfgiklmnprstuvwy aceijlorsuy acehiklorstuy abdeilorsu abcdefgilmnopqrstvwxy aefilorstuy aeghilnorsu
  aeiortu abcdefglmnoprstvxz es eis adeilostuvy abeimopsu acdefgiklnostuv abcdfgiklmnoprstuvw aehiloprstu u
  acdefgiklmnoprstuvy acehiklopstuwy acehiloprstuy abcdefgilmnprst aeio aehinors ceipt imps e`.split(/\s+/);

/** About 15% of a name's pairs are uncommon, and 60 to 80% of a generated string's. */
const RANDOM_SHARE = 0.4;

const isLetter = (character: string): boolean => character >= "a" && character <= "z";
const isDigit = (character: string): boolean => character >= "0" && character <= "9";

/** No more characters than these are needed to tell words from a random string. */
export const SAMPLE_LENGTH = 64;

/** A string looks random when many of its neighbouring characters would not stand together in a word. */
export function looksRandom(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH);
  if (/^(?=.*\d)(?=.*[a-f])[\da-f-]{16,}$/i.test(sample)) return true;
  const folded = sample.toLowerCase();
  let [pairs, uncommon] = [0, 0];
  for (let at = 1; at < sample.length; at++) {
    const first = folded.charAt(at - 1);
    const second = folded.charAt(at);
    if (!(isLetter(first) ? isLetter(second) || isDigit(second) : isDigit(first) && isLetter(second))) continue;
    const startsCapital = isLetter(sample.charAt(at - 1)) && sample.charAt(at) !== second;
    pairs++;
    if (startsCapital || isDigit(first) || !FOLLOWERS[first.charCodeAt(0) - "a".charCodeAt(0)]?.includes(second))
      uncommon++;
  }
  return pairs >= 5 && uncommon >= pairs * RANDOM_SHARE;
}

/** These words say "password" in cw's other languages. */
export const PASSWORD_LABELS =
  `密码 密碼 口令 パスワード 暗証番号 비밀번호 암호 contraseña senha passwort kennwort пароль şifre
  Şifre parola`
    .split(/\s+/)
    .concat("mot de passe");

/** These say "key" or "token". */
export const KEY_LABELS =
  "密钥 密鑰 秘钥 金鑰 令牌 トークン APIキー 토큰 ключ токен schlüssel anahtar clave chave clé".split(" ");

/** A value that is made of these words is a variable, a type or the name of a field. */
export const CODE_WORDS = wordSet(`
  password passwords passwd passphrase pass pwd pw psk secret secrets token tokens key keys auth authorization credential
  credentials cred creds cookie pin api access refresh private client bearer jwt oauth session id user username login
  db database hash hashed encrypted encoded decoded plain plaintext raw new old current confirm default env config
  conf cfg settings option options opts arg args argv param params var value val data input field form text name
  str string bytes byte buffer buf array uint int char type object result response request self this props state
  base utf sha ref path file url uri header proxy stored saved next get set`);

/** A value with one of these words was made up by a person, whatever else is in it. */
export const BOASTS = wordSet("my super very top strong secure dev test admin root");

/** These words stand where a secret would, and describe it. */
export const PLAIN_WORDS = wordSet(`
  true false null nil none undefined void any unknown never yes no on off ok bool boolean number integer object
  optional required empty blank unset hidden invalid valid incorrect correct wrong missing expired weak same
  include omit inherit auto always read write return await async yield function lambda typeof not the and with from
  prompt ask stdin reset change forgot enter show hide error failed success here below above cannot todo tbd varchar
  example sample dummy fake changeme mandatory obligatoria obligatorio obligatoire obrigatória erforderlich`);

/** Text with one of these words is a sentence, and no pass phrase. */
export const SENTENCE_WORDS = wordSet(`
  a an the is are was be to of for in on or and not no must should can your you please with this that it if from
  password passwords secret token key de la le el du der die das`);
