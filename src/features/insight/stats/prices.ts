// What requests cost, at the prices in the config or else at list prices.
import type { ModelPrice } from "@pydantic/genai-prices";
import {
  CACHE_READ,
  CACHE_WRITE,
  COST_UNITS,
  type Counts,
  INPUT,
  LONG_CACHE_WRITE,
  OUTPUT,
} from "../../../catalog/archive";
import type { Host } from "../../../platform/host";
import { listPriceFinder, type PriceHistory } from "./list-prices";

/** A tariff is what one model has cost since some time. */
export interface Tariff {
  from: number;
  /** A request whose prompt has more tokens than this is charged at higher rates. */
  flatUpTo: number;
  /** Gives the cost of some requests whose longest prompt has `peak` tokens, in `COST_UNITS`. */
  costOf(counts: Counts, peak: number): number;
}

/** A finder gives undefined for a model with no price. The time is in epoch milliseconds. */
export type TariffFinder = (model: string, time: number) => Tariff | undefined;

function rateAt(peak: number, rate: ModelPrice[string] = 0): number {
  return typeof rate === "number" ? rate : (rate.tiers.findLast(({ start }) => peak > start)?.price ?? rate.base);
}

function tariffOf({ from, price }: PriceHistory[number]): Tariff {
  const {
    input_mtok: input,
    output_mtok: output,
    cache_read_mtok: read = input,
    cache_write_mtok: write = input,
    cache_write_1h_mtok: longWrite = write,
  } = price;
  const starts = [input, output, read, write, longWrite].flatMap((rate) =>
    typeof rate === "object" ? rate.tiers.map(({ start }) => start) : [],
  );
  return {
    from,
    flatUpTo: Math.min(...starts),
    costOf(counts, peak) {
      const charge =
        counts[INPUT] * rateAt(peak, input) +
        counts[OUTPUT] * rateAt(peak, output) +
        counts[CACHE_READ] * rateAt(peak, read) +
        (counts[CACHE_WRITE] - counts[LONG_CACHE_WRITE]) * rateAt(peak, write) +
        counts[LONG_CACHE_WRITE] * rateAt(peak, longWrite);
      return (charge * COST_UNITS) / 1e6;
    },
  };
}

export function tariffFinder(host: Host): TariffFinder {
  const known = new Map<string, Tariff[]>();
  for (const [model, { input, output, cacheRead, cacheWrite }] of Object.entries(host.config.prices ?? {})) {
    const price = { input_mtok: input, output_mtok: output, cache_read_mtok: cacheRead, cache_write_mtok: cacheWrite };
    known.set(model, [tariffOf({ from: 0, price })]);
  }
  const listPricesOf = listPriceFinder(host);
  const listed = (model: string): Tariff[] => listPricesOf(model).map(tariffOf);
  return (model, time) => known.getOrInsertComputed(model, listed).findLast(({ from }) => from <= time);
}
