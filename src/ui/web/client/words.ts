import { Wording } from "../../i18n/wording";

export const words = new Wording(await (await fetch("/language.json")).json());
export const strings = words.strings.page;

export function setWindowTitle(page: string): void {
  document.title = `${page} · crossweave`;
}
