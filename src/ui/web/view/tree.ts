// Views are plain data, which the browser turns into DOM nodes and the export into HTML. A string is always text.

export type Attributes = Record<string, string | number | boolean | undefined>;

export interface Branch {
  tag: string;
  attributes: Attributes;
  children: Tree[];
}

export type Tree = string | Branch;
export type Child = Tree | Tree[] | false | null | undefined;

/** `name` is a tag with any classes, as in `li.row`. It is never made from a transcript's text. */
export function h(name: string, attributes: Attributes = {}, ...children: Child[]): Branch {
  const [tag = "", ...classes] = name.split(".");
  return {
    tag,
    attributes: classes.length > 0 ? { class: classes.join(" "), ...attributes } : attributes,
    children: children.flat().filter((child): child is Tree => Boolean(child)),
  };
}

/** Gives the attributes as they are written: a true one is empty, and a false one is left out. */
export function writtenAttributes({ attributes }: Branch): [name: string, value: string][] {
  return Object.entries(attributes)
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([name, value]) => [name, value === true ? "" : String(value)]);
}
