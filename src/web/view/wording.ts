import type { Language, Plural, Strings } from "../strings";

type Values = Record<string, string | number>;

const DATE_STYLES = {
  time: { timeStyle: "short" },
  dateTime: { dateStyle: "medium", timeStyle: "short" },
  date: { dateStyle: "medium" },
  monthDay: { month: "short", day: "numeric" },
  weekday: { weekday: "long", month: "short", day: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

type DateStyle = keyof typeof DATE_STYLES;

/** Fills in one language's strings, and writes numbers and dates its way. */
export class Wording {
  readonly locale: string;
  readonly strings: Strings;
  private readonly numbers: Intl.NumberFormat;
  private readonly plurals: Intl.PluralRules;
  /** Making a format costs far more than using one. */
  private readonly dates: Partial<Record<DateStyle, Intl.DateTimeFormat>> = {};

  constructor({ locale, strings }: Language) {
    this.locale = locale;
    this.strings = strings;
    this.numbers = new Intl.NumberFormat(locale);
    this.plurals = new Intl.PluralRules(locale);
  }

  fill(template: string, values: Values): string {
    return template.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
      const value = values[name] ?? placeholder;
      return typeof value === "number" ? this.number(value) : value;
    });
  }

  count(forms: Plural, count: number, values: Values = {}): string {
    return this.fill(forms[this.plurals.select(count)] ?? forms.other, { ...values, count });
  }

  number(value: number): string {
    return this.numbers.format(value);
  }

  percent(share: number): string {
    return share.toLocaleString(this.locale, { style: "percent" });
  }

  date(time: number, style: DateStyle): string {
    return this.dateFormat(style).format(time);
  }

  dateRange(from: number, to: number): string {
    return this.dateFormat("date").formatRange(from, to);
  }

  /** Today, Yesterday, a weekday and date within the year, and a full date before that. */
  day(time: number, now: number = Date.now()): string {
    const midnight = (of: number): number => new Date(of).setHours(0, 0, 0, 0);
    const daysAgo = Math.round((midnight(now) - midnight(time)) / 86400e3);
    if (daysAgo !== 0 && daysAgo !== 1) return this.date(time, daysAgo < 180 ? "weekday" : "date");
    const word = new Intl.RelativeTimeFormat(this.locale, { numeric: "auto" }).format(-daysAgo, "day");
    return word.replace(/^./u, (first) => first.toLocaleUpperCase(this.locale));
  }

  private dateFormat(style: DateStyle): Intl.DateTimeFormat {
    this.dates[style] ??= new Intl.DateTimeFormat(this.locale, DATE_STYLES[style]);
    return this.dates[style];
  }
}
