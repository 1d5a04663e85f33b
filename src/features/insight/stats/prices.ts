// List prices come from the config, or else from the table in @pydantic/genai-prices. cw never asks it to fetch a newer one.
import type { ModelPrice, PriceCalculationResult } from "@pydantic/genai-prices";
import { COST_UNITS, type Counts } from "../../../catalog/archive";
import type { Config } from "../../../platform/config";

/** A tariff is what one model cost on one day. */
export interface Tariff {
  /** A request whose prompt has more tokens than this is charged at higher rates. */
  flatUpTo: number;
  /** Gives the cost of some requests whose longest prompt has `peak` tokens, in `COST_UNITS`. */
  costOf(counts: Counts, peak: number): number;
}

/** A finder gives undefined for a model with no price. The time is in epoch milliseconds. */
export type TariffFinder = (model: string, time: number) => Tariff | undefined;

const DAY_MS = 86400e3;

function tariffOf(price: ModelPrice): Tariff {
  const {
    input_mtok: input,
    output_mtok: output,
    cache_read_mtok: read = input,
    cache_write_mtok: write = input,
  } = price;
  const rates = [input, output, read, write, price.cache_write_1h_mtok ?? write];
  const starts = rates.flatMap((rate) => (typeof rate === "object" ? rate.tiers.map(({ start }) => start) : []));
  return {
    flatUpTo: Math.min(...starts),
    costOf([input, output, read, write, , longWrite], peak) {
      const charges = [input, output, read, write - longWrite, longWrite].map((tokens, kind) => {
        const rate = rates[kind] ?? 0;
        return (
          tokens *
          (typeof rate === "number" ? rate : (rate.tiers.findLast(({ start }) => peak > start)?.price ?? rate.base))
        );
      });
      return (charges.reduce((a, b) => a + b) * COST_UNITS) / 1e6;
    },
  };
}

/** The maker's price comes first. An agent may name a model with its provider in front, or as Amazon Bedrock does. */
function lookUp(model: string, time: number): PriceCalculationResult {
  // The table is large, and is not needed where every request has a recorded cost.
  const { calcPrice, findProvider }: typeof import("@pydantic/genai-prices") = require("@pydantic/genai-prices");
  // A model whose price changes by the hour is given the one that it has at noon, UTC.
  const timestamp = new Date(time - (time % DAY_MS) + DAY_MS / 2);
  const name = model.replace(/.*\//, "").toLowerCase();
  const resold = (): string | undefined =>
    findProvider({ providerId: "openrouter" })?.models.find(({ id }) => id.endsWith(`/${name}`))?.id;
  const at = (id: string | undefined, providerId?: string): PriceCalculationResult =>
    id ? calcPrice({}, id, { providerId, timestamp }) : null;
  return (name.endsWith(":free") ? null : (at(name) ?? at(name, "aws"))) ?? at(resold(), "openrouter");
}

function listedTariffs(model: string): (time: number) => Tariff | undefined {
  const prices = lookUp(model, Date.now())?.model.prices;
  if (!prices) return () => undefined;
  const changes = (Array.isArray(prices) ? prices : []).flatMap(({ constraint }) =>
    constraint?.type === "start_date" ? Date.parse(constraint.start_date) : [],
  );
  const byPeriod = new Map<number, Tariff>();
  return (time) =>
    byPeriod.getOrInsertComputed(changes.filter((change) => change <= time).length, () =>
      tariffOf(lookUp(model, time)?.model_price ?? {}),
    );
}

export function tariffFinder({ prices = {} }: Config): TariffFinder {
  const known = new Map<string, (time: number) => Tariff | undefined>();
  for (const [model, { input, output, cacheRead, cacheWrite }] of Object.entries(prices)) {
    const own = tariffOf({
      input_mtok: input,
      output_mtok: output,
      cache_read_mtok: cacheRead,
      cache_write_mtok: cacheWrite,
    });
    known.set(model, () => own);
  }
  return (model, time) => known.getOrInsertComputed(model, listedTariffs)(time);
}
