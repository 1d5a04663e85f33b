/** Reads until the value is truthy, and gives it. */
export async function until<Value>(read: () => Value | Promise<Value>, describe = () => `${read} never held`) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await Bun.sleep(40)) {
    const value = await read();
    if (value) return value;
  }
  throw new Error(describe());
}
