// Loaded before cw's own code, this makes a later cw of it, with the part that LATER names at a higher version.
import { join } from "node:path";

const source = (path: string) => join(import.meta.dir, "../../src", path);

if (process.env.LATER === "redactor") {
  const real = JSON.stringify(`${source("session/redact.ts")}?real`);
  const contents = `
    import * as real from ${real};
    export * from ${real};
    export const REDACTOR_VERSION = real.REDACTOR_VERSION + 1;
    export const redact = (...args) => real.redact(...args).replaceAll("swordfish", real.MASK);`;
  Bun.plugin({
    name: "a redactor that knows one more secret",
    setup: (build) => build.onLoad({ filter: /session.redact\.ts$/ }, () => ({ contents, loader: "js" })),
  });
} else {
  const { agents } = await import(source("agents/registry.ts"));
  for (const agent of agents) {
    const { read, revision = 0 } = agent;
    agent.revision = revision + 1;
    agent.read = (session, out) => {
      const reply = out.reply.bind(out);
      out.reply = (text, ...rest) =>
        reply(typeof text === "string" ? text.replace("misread", "mended") : text, ...rest);
      return read(session, out);
    };
  }
}
