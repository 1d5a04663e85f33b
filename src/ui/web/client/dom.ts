import { type Branch, type Child, h, type Tree, writtenAttributes } from "../view/tree";

const SVG_TAGS = new Set(["svg", "path"]);

function toNode(tree: Tree): Element | string {
  if (typeof tree === "string") return tree;
  const node = SVG_TAGS.has(tree.tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tree.tag)
    : document.createElement(tree.tag);
  for (const [name, value] of writtenAttributes(tree)) {
    // The content security policy forbids the style attribute, and allows the same through the object model.
    if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  for (const child of tree.children) node.append(toNode(child));
  return node;
}

export function render<Made extends HTMLElement = HTMLElement>(tree: Branch): Made {
  return toNode(tree) as Made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...h("div", {}, ...children).children.map(toNode));
}

/** Gives an element that holds others that are already made. */
export function box(name: string, ...children: (Element | undefined)[]): HTMLElement {
  const element = render(h(name));
  element.append(...children.filter((child) => child !== undefined));
  return element;
}

export function iconButton(name: string, label: string, picture: Branch, onClick: () => void): HTMLElement {
  const button = render(
    h(`button.icon-button.${name}`, { type: "button", title: label, "aria-label": label }, picture),
  );
  button.addEventListener("click", onClick);
  return button;
}

export function notice(title: string, ...rest: Child[]): Branch {
  return h("div.notice", { role: "status" }, h("h2", {}, title), ...rest);
}

export function markCurrent(within: Element, current: Element | null | undefined): void {
  within.querySelector("[aria-current]")?.removeAttribute("aria-current");
  current?.setAttribute("aria-current", "true");
}
