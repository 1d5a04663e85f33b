// Puts a time that is named in another of cw's languages into English, so that one parser reads them all. chrono-node has
// no Korean or Turkish, and its Spanish, Portuguese, Japanese and Chinese do not know "last week".

/** English words, each with a pattern for its translations in folded lower case. */
type Glossary = Record<string, string>;

const DAYS: Glossary = {
  "2 days ago": "vorgestern|avant-hier|anteayer|anteontem|позавчера|一昨日|おととい|前天|그저께|evvelsi gun",
  yesterday: "gestern|hier|ayer|anoche|ontem|вчера|昨[日天晚夜]|어제|dun",
  today: "heute|aujourd'hui|hoy|hoje|сегодня|今[日天朝]|오늘|bugun|this (?:morning|afternoon|evening)",
  "last year": "[去昨]年|작년",
  Monday: "montag|lundi|lunes|segunda-feira|понедельник|月曜日?|(?:[周週]|星期)一(?![直起])|월요일|pazartesi",
  Tuesday: "dienstag|mardi|martes|terca-feira|вторник|火曜日?|(?:[周週]|星期)二|화요일|sali gunu",
  Wednesday: "mittwoch|mercredi|miercoles|quarta-feira|в среду|水曜日?|(?:[周週]|星期)三|수요일|carsamba",
  Thursday: "donnerstag|jeudi|jueves|quinta-feira|четверг|木曜日?|(?:[周週]|星期)四|목요일|persembe",
  Friday: "freitag|vendredi|viernes|sexta-feira|пятницу|金曜日?|(?:[周週]|星期)五|금요일|cuma",
  Saturday: "samstag|samedi|sabado|субботу|土曜日?|(?:[周週]|星期)六|토요일|cumartesi",
  Sunday: "sonntag|dimanche|domingo|воскресенье|日曜日?|(?:[周週]|星期)[日天]|일요일|pazar gunu",
};

const MONTHS: Glossary = {
  January: "januar|janvier|enero|janeiro|январ[ея]|ocak",
  February: "februar|fevrier|febrero|fevereiro|феврал[ея]|subat",
  March: "marz|mars|marzo|marco|март[еа]|mart",
  April: "april|avril|abril|апрел[ея]|nisan",
  May: "mai|mayo|maio|ма[ея]|mayis",
  June: "juni|juin|junio|junho|июн[ея]|haziran",
  July: "juli|juillet|julio|julho|июл[ея]|temmuz",
  August: "august|aout|agosto|август[еа]|agustos",
  September: "september|septembre|septiembre|setembro|сентябр[ея]|eylul",
  October: "oktober|octobre|octubre|outubro|октябр[ея]|ekim",
  November: "november|novembre|noviembre|novembro|ноябр[ея]|kasim",
  December: "dezember|decembre|diciembre|dezembro|декабр[ея]|aralik",
};

const PERIODS: Glossary = {
  week: "wochen?|semaines?|semanas?|недел[еиьюя]|週間?|周|[个個]?星期|주일?|hafta",
  month: "monat(?:en)?|mois|mes(?:es)?|месяц(?:а|ев?)?|[ヶかカ个個]?月|개월|달|ay",
  year: "jahr(?:en)?|ans?|annee|anos?|год[ау]?|лет|年|년|yil",
};
const UNITS: Glossary = { day: "tag(?:en)?|jours?|dias?|дн[яе]и?|день|[日天일]|gun", ...PERIODS };

const COUNTS: Glossary = {
  1: "eine[mr]|un[ae]?|uma?|一|한|bir",
  2: "zwei|deux|dos|dois|duas|дв[ае]|[二两兩]|두|iki",
  3: "drei|trois|tres|три|三|세|uc",
};

/** German has `hier` too, where it means "here". */
const GERMAN_HIER = /\bhier\b(?:(?=.*\b(?:ist|der|die|das|den|wir|ich|und|nicht)\b)|(?<=\b(?:ist|wird?|ich)\b.*))/;
/** Only alphabets that are written with spaces have word edges to check. */
const EDGE = "(?:(?<![a-zа-я\\d_])|(?![a-zа-я\\d_]))";

function anyOf(glossary: Glossary): string {
  return Object.values(glossary).join("|");
}

function lookUp(glossary: Glossary, words = ""): string | undefined {
  return Object.keys(glossary).find((english) => new RegExp(`^(?:${glossary[english]})$`).test(words));
}

type Parts = Partial<Record<"count" | "unit" | "year" | "month" | "day", string>>;

function date({ day = "", month, year = "" }: Parts): string {
  return `${day} ${lookUp(MONTHS, month) ?? Object.keys(MONTHS)[Number(month) - 1]} ${year}`;
}

function ago({ count = "1", unit }: Parts): string {
  return `${lookUp(COUNTS, count) ?? count} ${lookUp(UNITS, unit)}s ago`;
}

function last({ unit }: Parts): string {
  return `last ${lookUp(PERIODS, unit)}`;
}

const COUNT = `(?<count>\\d+|${anyOf(COUNTS)})`;
const UNIT = `(?<unit>${anyOf(UNITS)})`;
const PERIOD = `(?<unit>${anyOf(PERIODS)})`;

/** Compiling every pattern would show in the time of a search, so each has a short middle that is looked for first. */
type Phrase = [before: string, middle: string, after: string, inEnglish: (parts: Parts) => string | undefined];

const PHRASES: Phrase[] = [
  ["(?:(?<year>\\d{4})[年년] ?)?(?<month>1[0-2]|0?[1-9])", "[月월]", "(?: ?(?<day>\\d\\d?)[日号號일])?", date],
  [
    "",
    "(?:(?<day>\\d\\d?)(?:\\.|er| de)?|im|en|em|в) ",
    `(?<month>${anyOf(MONTHS)})(?: (?:de )?(?<year>20\\d\\d))?`,
    date,
  ],
  ["", "(?:vor|il y a|hace|ha|faz) ", `${COUNT} ${UNIT}`, ago],
  [`${COUNT} ?${UNIT} ?`, "(?:назад|前|전|once|atras)", "", ago],
  [UNIT, " назад", "", ago],
  ["", "(?:(?:letzte|vorige)[nrms]? |(?:на |в )?прошло[им] |gecen |지난 ?|[先上])", PERIOD, last],
  [`(?:(?:la|el|le|n?[ao]) |l')?${PERIOD}`, " (?:derniere?|pass?ad[ao])", "", last],
  ["", `(?<day>${anyOf(DAYS)})`, "", ({ day }) => lookUp(DAYS, day)],
];
const ANY_MIDDLE = new RegExp(PHRASES.map(([, middle]) => middle).join("|"));

/** The words of a folded query that name a time, and the same in English. */
export function timeInEnglish(folded: string): { text: string; english: string } | undefined {
  const lower = folded.toLowerCase();
  if (!ANY_MIDDLE.test(lower)) return undefined;
  const query = lower.replace(GERMAN_HIER, "");
  for (const [before, middle, after, inEnglish] of PHRASES) {
    const found = new RegExp(middle).test(query) && new RegExp(EDGE + before + middle + after + EDGE).exec(query);
    const english = found && inEnglish(found.groups as Parts);
    if (english) return { text: found[0], english };
  }
}
