import { basename } from "node:path";
import page from "./client/index.html";

export interface Asset {
  type: string;
  text: string;
}

/**
 * The binary holds the page ready bundled; from source it is bundled here. A macro cannot do this: Bun refuses to run
 * one inside node_modules, which is where the npm package is compiled.
 */
async function bundledFiles(): Promise<[path: string, file: Blob][]> {
  if (page.files) return page.files.map(({ path }) => [path, Bun.file(path)]);
  const { outputs } = await Bun.build({ entrypoints: [page.index], publicPath: "/", minify: true });
  return outputs.map((output) => [output.path, output]);
}

export async function loadAssets(): Promise<Map<string, Asset>> {
  const assets = new Map<string, Asset>();
  for (const [path, file] of await bundledFiles()) {
    assets.set(path.endsWith(".html") ? "/" : `/${basename(path)}`, { type: file.type, text: await file.text() });
  }
  return assets;
}
