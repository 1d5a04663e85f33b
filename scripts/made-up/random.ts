/** Gives seeded random numbers, so that a corpus or a failing test can be made again. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: number) {}

  /** Gives a number from 0 up to 1. */
  next(): number {
    return Bun.hash.xxHash32(Uint32Array.of(this.draws++), this.seed) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }

  /** Gives a number that is mostly near the median, with a long tail, as the sizes of real things are. */
  logNormal(median: number, sigma: number): number {
    return median * Math.exp(sigma * Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next()));
  }

  bytes(count: number): Buffer {
    const hash = new Bun.CryptoHasher("sha512").update(`${this.seed}:${this.draws++}`).digest();
    return Buffer.alloc(count, hash);
  }

  uuid(): string {
    return this.bytes(15)
      .toString("hex")
      .replace(/(.{8})(.{4})(.{3})(.{3})/, "$1-$2-4$3-a$4-");
  }
}
