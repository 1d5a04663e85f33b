// Sets of bits, kept 32 to a word.

/** Calls `visit` with the number of each bit that is set. */
export function forEachBit(bits: Int32Array, visit: (bit: number) => void): void {
  for (let index = 0; index < bits.length; index++) {
    for (let word = bits[index] as number; word !== 0; word &= word - 1)
      visit(index * 32 + 31 - Math.clz32(word & -word));
  }
}

export function countBits(bits: Int32Array): number {
  let count = 0;
  for (let at = 0; at < bits.length; at++) {
    const word = bits[at] as number;
    const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
    const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
    count += Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}

/** Keeps the bits that another set has too, and says if any is left. */
export function narrow(bits: Int32Array, other: Int32Array): boolean {
  let any = 0;
  for (let at = 0; at < bits.length; at++) {
    const word = (bits[at] as number) & (other[at] as number);
    bits[at] = word;
    any |= word;
  }
  return any !== 0;
}

/** Adds the bits of another set, and says if the two are then the same. */
export function widen(bits: Int32Array, other: Int32Array): boolean {
  let differing = 0;
  for (let at = 0; at < bits.length; at++) {
    const word = (bits[at] as number) | (other[at] as number);
    bits[at] = word;
    differing |= word ^ (other[at] as number);
  }
  return differing === 0;
}

/** Turns a square of 32 words over, by swapping its corners, then their corners, and so on. */
function turnOver(square: Int32Array): void {
  for (let width = 16, mask = 0xffff; width > 0; width >>= 1, mask ^= mask << width) {
    for (let row = 0; row < 32; row = (row + width + 1) & ~width) {
      const differing = (((square[row] as number) >>> width) ^ (square[row + width] as number)) & mask;
      (square[row] as number) ^= differing << width;
      (square[row + width] as number) ^= differing;
    }
  }
}

/** Takes a multiple of 32 sets of one size, and gives for each bit in turn the set of those that have it. */
export function transposed(sets: Int32Array[]): Int32Array {
  const [words, columns] = [sets[0]?.length ?? 0, sets.length >>> 5];
  const [result, square] = [new Int32Array(words * sets.length), new Int32Array(32)];
  for (let word = 0; word < words; word++) {
    for (let column = 0; column < columns; column++) {
      for (let at = 0; at < 32; at++) square[at] = (sets[column * 32 + at] as Int32Array)[word] as number;
      turnOver(square);
      for (let at = 0; at < 32; at++) result[(word * 32 + at) * columns + column] = square[at] as number;
    }
  }
  return result;
}
