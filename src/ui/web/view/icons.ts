import { type Branch, h } from "./tree";

/** `PATHS` are strokes on a 16 by 16 grid. */
const PATHS = {
  logo: "M5.5 2v6M5.5 13v1M10.5 2v1M10.5 8v6M2 5.5h1M8 5.5h6M2 10.5h6M13 10.5h1",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5l3 3",
  theme: "M13.5 9.5a5.7 5.7 0 1 1-7-7a4.6 4.6 0 0 0 7 7",
  keyboard: "M1.5 4h13v8h-13zM5.5 9.5h5M4 6.7h.1M6.7 6.7h.1M9.3 6.7h.1M12 6.7h.1",
  copy: "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
  left: "M10 3L5 8l5 5",
  up: "M4 10l4-4l4 4",
  down: "M4 6l4 4l4-4",
  list: "M2.5 4h11M2.5 8h7M2.5 12h9",
  folder: "M2 3.5h4l1.5 2H14v7H2z",
  branch: "M4.5 2v12M4.5 10.5c0-3 7-1 7-4.5M11.5 2.5a1.7 1.7 0 1 0 0 3.4a1.7 1.7 0 0 0 0-3.4",
  shell: "M3 4.5L6.5 8L3 11.5M8.5 12H13",
  edit: "M3 13l.7-3L11 2.7L13.3 5L6 12.3z",
  todo: "M2.5 4.5L4 6l2.5-3M9 4.5h4.5M2.5 11L4 12.5l2.5-3M9 11h4.5",
  tool: "M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6",
};

export function icon(name: keyof typeof PATHS): Branch {
  return h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: PATHS[name] }));
}
