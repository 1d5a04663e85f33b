// These rules find a password by its place: among the arguments of a command or a call, or in a set phrase.
import { matchAt, type Rule, startsWord, textBefore } from "./scan";
import { maskIfSecret, readValue } from "./values";

/** A command runs to the end of its line or to the next command, and a backslash carries it over a line break. */
const COMMAND = /(?:[^\n|;&\\"']|\\\r?\n|\\[^n]|"[^"\n]{0,200}"|'[^'\n]{0,200}'|["'&]\S){0,400}/y;
const MAX_COMMAND_LENGTH = 1000;

const USER = String.raw`["']?[^\s:"']{0,100}`;
const ARGUMENT = String.raw`(?:"[^"\n]{0,100}"|'[^'\n]{0,100}'|[\w.]{1,40}), ?`;

/** Each row has the programs or functions, and a pattern for what stands between them and the password. */
const PLACES: [programs: string, lead: string][] = [
  ["mysql mariadb", String.raw`^[\w.]* (?:.*\s)?-p(?=\S)`],
  ["sshpass", "^ -p ?"],
  ["7z 7za unrar", String.raw`^ (?:.*\s)?-p(?=\S)`],
  ["mongo", String.raw`^[\w.]* (?:.*\s)?-p `],
  ["login", String.raw`^ (?:.*\s)?-p (?!\d{1,5}\b)`],
  ["redis-cli valkey-cli", String.raw`\s-a `],
  ["sqlcmd bcp ipmitool mosquitto_ zip unzip", String.raw`^[\w.]* (?:.*\s)?-P ?`],
  ["ldap", String.raw`^[a-z]+ (?:.*\s)?-w `],
  ["ssh-keygen", String.raw`\s-[NP] `],
  ["openssl", String.raw`\s(?:-k |pass:)`],
  ["htpasswd", String.raw`^ -\w*b\w* (?:\S+ ){1,2}(?=\S+\s*$)`],
  ["smbclient", String.raw`\s-U ?["']?[^\s%]{1,100}%`],
  ["sqlplus", String.raw`^ (?:-\w+ )?\w+/`],
  ["curl", String.raw`\s(?:-[a-zA-Z]{0,4}u|-U|--user|--proxy-user)[ =]?${USER}:`],
  ["curl", String.raw`\s(?:-u|--user) ["']?(?=[\w+/=-]{16,200}:["'\s])`],
  ["http", String.raw`^s? (?:.*\s)?(?:-a|--auth)[ =]${USER}:`],
  ["net", String.raw`^ user \S+ (?![/*])`],
  ["vault", String.raw`^ login (?=[\w.+/=-]{20})`],
  ["rabbitmqctl", String.raw`^ (?:add_user|change_password) \S+ `],
  ["nmcli", " password "],
  ["jwt.sign( jwt.verify( jwt.encode( jwt.decode(", String.raw`^(?:\{[^{}]{0,200}\}, ?|${ARGUMENT})(?=["'])`],
  ["ConvertTo-SecureString", "^ (?:-String |-AsPlainText |-Force )*"],
  [":5432:", String.raw`^[\w*-]+:[\w*-]+:`],
  ["auth=( BasicAuth( DigestAuth( NetworkCredential( login(", `^${ARGUMENT}(?=["'])`],
  ["getConnection(", `^${ARGUMENT}${ARGUMENT}(?=["'])`],
];

function placeRule([programs, lead]: (typeof PLACES)[number]): Rule {
  const pattern = new RegExp(lead, "s");
  return {
    cues: programs.split(" "),
    find(text, at, found, program) {
      if (/^[a-z\d]/.test(program) && !startsWord(text, at)) return;
      const from = at + program.length;
      if (/\w$/.test(program) && !matchAt(/[a-z_]{0,12}(?:\.exe)? /y, text, from)) return;
      const match = pattern.exec(matchAt(COMMAND, text.slice(from, from + MAX_COMMAND_LENGTH), 0)?.[0] ?? "");
      const value = match && readValue(text, from + match.index + match[0].length);
      if (!value || value.text.startsWith("-")) return;
      // A host may follow the password, as in user/password@host.
      const length = program === "sqlplus" ? value.text.lastIndexOf("@") : -1;
      const password = length < 0 ? value : { ...value, end: value.start + length, text: value.text.slice(0, length) };
      maskIfSecret(text, password, "password", "setting", found);
    },
  };
}

/** Whatever the program, `-u NAME -p VALUE` is a login unless the value is a port or a word. */
const userAndPassword: Rule = {
  cues: [" -u "],
  find(text, at, found) {
    const lead = matchAt(/ -u \S{1,100} -p /iy, text, at)?.[0];
    const value = lead && readValue(text, at + lead.length);
    if (value && !/^[\d.:]+(?:\/\w+)?$/.test(value.text)) maskIfSecret(text, value, "password", "prose", found);
  },
};

const identifiedBy: Rule = {
  cues: ["identified "],
  find(text, at, found) {
    const lead = matchAt(/identified (?:with \w{1,40} )?by /iy, text, at)?.[0];
    const isSql = text[at] === "I" || /\b(?:user|role|grant) .*$/i.test(textBefore(text, at, 100));
    const value = lead && isSql && readValue(text, at + lead.length);
    if (value) maskIfSecret(text, value, "password", value.quoted ? "literal" : "prose", found);
  },
};

/** A sentence may give the password first. */
const usedAsPassword: Rule = {
  cues: [" as the password", " as password", " as your password"],
  find(text, at, found) {
    const word = /\S+$/.exec(textBefore(text, at, 80))?.[0];
    const value = word && readValue(text, at - word.length);
    if (value) maskIfSecret(text, value, "password", "prose", found);
  },
};

/** These commands read a password from `echo`. */
const piped: Rule = {
  cues: ["--password-stdin", "sudo -S", "chpasswd"],
  find(text, at, found, command) {
    if (!text.startsWith(command, at)) return;
    const before = textBefore(text, at, 300);
    const echo = /\b(?:echo|printf)(?: -n)? (?=\S+ ?\|[^|\n]*$)/.exec(before);
    if (!echo) return;
    const start = at - before.length + echo.index + echo[0].length;
    const user = command === "chpasswd" ? (matchAt(/["']?[\w.-]+:/y, text, start)?.[0] ?? "") : "";
    const value = readValue(text, start + user.length);
    if (value) maskIfSecret(text, value, "password", "setting", found);
  },
};

export const COMMAND_RULES: Rule[] = [...PLACES.map(placeRule), userAndPassword, identifiedBy, usedAsPassword, piped];
