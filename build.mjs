// `bun run build` falls back to this file, since package.json must leave that script empty: docs/dev/releasing.md says why.
process.argv.splice(2, 0, "scripts/build.ts");
await import("./scripts/with-bun.mjs");
