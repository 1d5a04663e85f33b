import { type Branch, type Child, h, type Tree, writtenAttributes } from "../view/tree";

const SVG_TAGS = new Set(["svg", "path"]);

/** Each element is kept with the tree that it was last drawn from. */
const trees = new WeakMap<Node, Branch>();

function setAttribute(node: HTMLElement | SVGElement, name: string, value: string): void {
  // The content security policy forbids the style attribute, and allows the same through the object model.
  if (name === "style") node.style.cssText = value;
  else node.setAttribute(name, value);
}

function toNode(tree: Tree): Node {
  if (typeof tree === "string") return new Text(tree);
  const node = SVG_TAGS.has(tree.tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tree.tag)
    : document.createElement(tree.tag);
  for (const [name, value] of writtenAttributes(tree)) setAttribute(node, name, value);
  for (const child of tree.children) node.append(toNode(child));
  trees.set(node, tree);
  return node;
}

/** Siblings with one key are taken to be the same thing from one drawing to the next, in their order. */
function keyOf(tree: Tree | undefined): string {
  if (typeof tree !== "object") return "";
  const { id, href, "data-key": key = id ?? href ?? "", class: classes } = tree.attributes;
  return `${tree.tag}.${classes} ${key}`;
}

/** Only attributes that differ between the two trees are set, so that a fold that the user opened stays open. */
function update(node: Node, tree: Tree): Node {
  if (typeof tree === "string") {
    if (node.nodeValue !== tree) node.nodeValue = tree;
    return node;
  }
  const element = node as HTMLElement;
  const before = new Map(writtenAttributes(trees.get(node) as Branch));
  for (const [name, value] of writtenAttributes(tree)) {
    if (before.get(name) !== value) setAttribute(element, name, value);
    before.delete(name);
  }
  for (const name of before.keys()) element.removeAttribute(name);
  trees.set(node, tree);
  redraw(element, tree.children);
  return node;
}

/** Brings a parent's children into line with a list, and leaves in place those that stay, with any focus in them. */
export function arrange(parent: Element, children: Node[]): void {
  const staying = new Set(children);
  for (const child of [...parent.childNodes]) if (!staying.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** Does what `fill` does, but keeps the nodes that stay, and with them the focus, the selection and any scrolling. */
export function redraw(parent: Element, ...children: Child[]): void {
  const drawn = Map.groupBy(parent.childNodes, (node) => keyOf(trees.get(node)));
  const nodes = h("div", {}, ...children).children.map((tree) => {
    const node = drawn.get(keyOf(tree))?.shift();
    return node ? update(node, tree) : toNode(tree);
  });
  arrange(parent, nodes);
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

export function isInView(part: Element | Range, scroller: Element): boolean {
  const [own, view] = [part.getBoundingClientRect(), scroller.getBoundingClientRect()];
  return own.bottom > view.top && own.top < view.bottom;
}

/** A browser scrolls by whole pixels. What one correction leaves over goes into the next, so that it does not add up. */
const leftOver = new WeakMap<Element, number>();

/** Keeps what is being read in place while heights above it change, because Safari lacks scroll anchoring. */
export function holdingStill(scroller: Element, anchor: Element | undefined, change: () => void): void {
  const top = (): number => anchor?.getBoundingClientRect().top ?? 0;
  const before = top();
  change();
  if (!anchor?.isConnected || top() === before) return;
  const wanted = before - (leftOver.get(scroller) ?? 0);
  scroller.scrollTop += Math.round(top() - wanted);
  const missed = top() - wanted;
  leftOver.set(scroller, Math.abs(missed) < 1 ? missed : 0);
}
