import type { Host } from "../../platform/host";
import type { Message, Session } from "../../session/model";
import type { Wording } from "../i18n/wording";
import { loadAssets } from "./assets";
import { factsOf } from "./describe";
import { contentsOf, entryOf, stepsOf } from "./entries";
import { contentsSections, entryView, factsView } from "./view/transcript";
import { h, type Tree, writtenAttributes } from "./view/tree";

const VOID_TAGS = new Set(["br", "hr", "input", "meta"]);

function html(tree: Tree): string {
  if (typeof tree === "string") return Bun.escapeHTML(tree);
  const attributes = writtenAttributes(tree).map(([name, value]) => ` ${name}="${Bun.escapeHTML(value)}"`);
  const start = `<${tree.tag}${attributes.join("")}>`;
  return VOID_TAGS.has(tree.tag) ? start : `${start}${tree.children.map(html).join("")}</${tree.tag}>`;
}

/** Gives the file's lines. `messages` is gone through twice, and never held whole. */
export async function sessionPage(
  host: Host,
  session: Session,
  messages: Iterable<Message>,
  words: Wording,
): Promise<Iterable<string>> {
  const facts = factsOf(host, session);
  const style = [...(await loadAssets())].flatMap(([path, { text }]) => (path.endsWith(".css") ? text : [])).join("");
  const policy = `default-src 'none'; style-src 'sha256-${Bun.SHA256.hash(style, "base64")}'; base-uri 'none'; form-action 'none'`;
  const head = [
    h("meta", { charset: "utf-8" }),
    h("meta", { "http-equiv": "Content-Security-Policy", content: policy }),
    h("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    h("title", {}, session.title),
  ];
  function* lines(): Generator<string> {
    yield `<!doctype html>\n<html lang="${words.locale}">`;
    yield* head.map(html);
    yield `<style>${style}</style>\n<body class="exported">`;
    yield html(factsView(words, facts));
    yield html(h("aside.contents", {}, ...contentsSections(words, contentsOf(stepsOf(messages), session.cwd))));
    yield '<main class="entries">';
    for (const step of stepsOf(messages)) yield html(entryView(words, facts.tool, entryOf(step, session.cwd)));
    yield "</main></body></html>";
  }
  return lines();
}
