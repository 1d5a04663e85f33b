// List prices come from the table in @pydantic/genai-prices. cw never asks it to fetch a newer one.
import type { ModelPrice, PriceCalculationResult } from "@pydantic/genai-prices";
import { dependencies, version } from "../../../../package.json";
import { unlessUnwritable } from "../../../platform/errors";
import { readJsonIfValid, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { cachePath } from "../../../platform/own-files";

/** These are a model's prices, oldest first, each from a time in epoch milliseconds. A model with no price has none. */
export type PriceHistory = { from: number; price: ModelPrice }[];

interface KeptPrices {
  edition: string;
  models: [model: string, history: PriceHistory][];
}

const EDITION = `${version} ${dependencies["@pydantic/genai-prices"]}`;
const DAY_MS = 86400e3;

/** The maker's price comes first. An agent may name a model with its provider in front, or as Amazon Bedrock does. */
function lookUp(model: string, time: number): PriceCalculationResult {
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

function historyOf(model: string): PriceHistory {
  const prices = lookUp(model, 0)?.model.prices;
  if (!prices) return [];
  const changes = (Array.isArray(prices) ? prices : []).flatMap(({ constraint }) =>
    constraint?.type === "start_date" ? Date.parse(constraint.start_date) : [],
  );
  return [0, ...changes.sort((a, b) => a - b)].map((from) => ({ from, price: lookUp(model, from)?.model_price ?? {} }));
}

/** The table is slow to load, so what it says of the few models in use is kept until cw or the table changes. */
export function listPriceFinder(host: Host): (model: string) => PriceHistory {
  const path = cachePath(host, "prices.json");
  const kept = readJsonIfValid<KeptPrices>(path);
  const known = new Map(kept?.edition === EDITION ? kept.models : []);
  return (model) =>
    known.getOrInsertComputed(model, () => {
      const history = historyOf(model);
      const grown: KeptPrices = { edition: EDITION, models: [...known, [model, history]] };
      unlessUnwritable(() => writeAtomic(path, JSON.stringify(grown), { disposable: true }));
      return history;
    });
}
