import type { Commands } from "../protocol";
import { icon } from "../view/icons";
import { h } from "../view/tree";
import { box, fill, render } from "./dom";
import { strings } from "./page";

const COPIED_MS = 1500;
const text = strings.commands;

export function copyButton(command: () => string): HTMLElement {
  const button = render(h("button.copy", { type: "button", title: text.copy }, h("code", {}, command()), icon("copy")));
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(command());
    const confirmation = button.appendChild(render(h("span.copied", { role: "status" }, text.copied)));
    setTimeout(() => confirmation.remove(), COPIED_MS);
  });
  return button;
}

function handoffCommand(handoffs: Commands["handoffs"]): HTMLElement {
  const options = handoffs.map(({ tool, command }) => h("option", { value: command }, tool.label));
  const target = render<HTMLSelectElement>(h("select", { "aria-label": text.handoff }, options));
  const button = copyButton(() => target.value);
  target.addEventListener("change", () => fill(button.firstElementChild as Element, target.value));
  return box("div.command", render(h("span", {}, text.handoff)), target, button);
}

export function commandBar({ reopen, handoffs }: Commands): HTMLElement {
  return box(
    "div.commands",
    reopen &&
      box(
        "div.command",
        render(h("span", {}, text[reopen.kind])),
        copyButton(() => reopen.command),
      ),
    handoffs.length > 0 ? handoffCommand(handoffs) : undefined,
  );
}
