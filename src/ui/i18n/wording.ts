// This module runs in the browser too.
import { elapsed, formatAge, formatTime } from "../../platform/format";
import type { Plural, Strings } from "./catalogues/en";

export interface Language {
  /** `locale` is a BCP 47 tag, for `Intl`. */
  locale: string;
  strings: Strings;
}

export type Values = Record<string, string | number>;

const DATE_STYLES = {
  time: { timeStyle: "short" },
  dateTime: { dateStyle: "medium", timeStyle: "short" },
  date: { dateStyle: "medium" },
  month: { month: "short", year: "numeric" },
  monthDay: { month: "short", day: "numeric" },
  weekday: { weekday: "long", month: "short", day: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

type DateStyle = keyof typeof DATE_STYLES;

/** Fills in one language's strings, and writes numbers and dates its way. */
export class Wording {
  readonly locale: string;
  readonly strings: Strings;
  /** In a terminal, English has the ages and times of cw's other commands, so its listing never starts `Intl`. */
  private readonly isEnglish: boolean;
  // Making a format costs far more than using one, so each is made when first needed.
  private numbers: Intl.NumberFormat | undefined;
  private shares: Intl.NumberFormat | undefined;
  private compacts: Intl.NumberFormat | undefined;
  private plurals: Intl.PluralRules | undefined;
  private ages: Intl.RelativeTimeFormat | undefined;
  private readonly dates: Partial<Record<DateStyle, Intl.DateTimeFormat>> = {};

  constructor({ locale, strings }: Language) {
    this.locale = locale;
    this.strings = strings;
    this.isEnglish = locale.split("-")[0] === "en";
  }

  fill(template: string, values: Values): string {
    return template.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
      const value = values[name] ?? placeholder;
      return typeof value === "number" ? this.number(value) : value;
    });
  }

  count(forms: Plural, count: number, values: Values = {}): string {
    this.plurals ??= new Intl.PluralRules(this.locale);
    return this.fill(forms[this.plurals.select(count)] ?? forms.other, { ...values, count });
  }

  /** Writes a count as in `3 sessions`. */
  counted(noun: keyof Strings["counts"], count: number): string {
    return this.count(this.strings.counts[noun], count);
  }

  number(value: number): string {
    // All of cw's languages write a small count alike.
    if (Number.isInteger(value) && value >= 0 && value < 1000) return String(value);
    this.numbers ??= new Intl.NumberFormat(this.locale);
    return this.numbers.format(value);
  }

  /** Writes a number as in `1.23M`. */
  compact(value: number): string {
    this.compacts ??= new Intl.NumberFormat(this.locale, { notation: "compact", maximumSignificantDigits: 3 });
    return this.compacts.format(value);
  }

  dollars(value: number): string {
    // Less than a cent is still not nothing.
    const digits = value > 0 && value < 0.01 ? { maximumSignificantDigits: 2 } : {};
    return value.toLocaleString(this.locale, { style: "currency", currency: "USD", ...digits });
  }

  percent(share: number): string {
    this.shares ??= new Intl.NumberFormat(this.locale, { style: "percent" });
    return this.shares.format(share);
  }

  age(time: number, now: number = Date.now()): string {
    if (this.isEnglish) return formatAge(time, now);
    const span = elapsed(time, now);
    if (!span) return this.strings.justNow;
    // The narrow style would be shorter, but in Russian and French it is a minus sign in place of "ago".
    this.ages ??= new Intl.RelativeTimeFormat(this.locale, { style: "short" });
    return this.ages.format(-span.count, span.unit);
  }

  time(time: number): string {
    return this.isEnglish ? formatTime(time) : this.date(time, "dateTime");
  }

  date(time: number, style: DateStyle): string {
    return this.dateFormat(style).format(time);
  }

  dateRange(from: number, to: number): string {
    return this.dateFormat("date").formatRange(from, to);
  }

  /** Gives Today or Yesterday, a weekday and date within the year, and a full date before that. */
  day(time: number, now: number = Date.now()): string {
    const midnight = (of: number): number => new Date(of).setHours(0, 0, 0, 0);
    const daysAgo = Math.round((midnight(now) - midnight(time)) / 86400e3);
    const word =
      daysAgo === 0 || daysAgo === 1
        ? new Intl.RelativeTimeFormat(this.locale, { numeric: "auto" }).format(-daysAgo, "day")
        : this.date(time, daysAgo < 180 ? "weekday" : "date");
    return word.replace(/^./u, (first) => first.toLocaleUpperCase(this.locale));
  }

  private dateFormat(style: DateStyle): Intl.DateTimeFormat {
    this.dates[style] ??= new Intl.DateTimeFormat(this.locale, DATE_STYLES[style]);
    return this.dates[style];
  }
}
