import { Wording } from "../view/wording";

export const words = new Wording(await (await fetch("/language.json")).json());
export const { strings } = words;

export function setWindowTitle(page: string): void {
  document.title = words.fill(strings.app.windowTitle, { page });
}
