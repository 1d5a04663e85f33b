// These questions are asked at the bottom of the screen.
import { Input } from "@earendil-works/pi-tui";
import { MAX_QUERY_CHARS } from "../../catalog/search";
import { cut, stripControls } from "../../session/text";
import { keyOf } from "./keys";
import type { Screen } from "./screen";
import type { Theme } from "./theme";

/** A `TextField` is a line of text, which stays plain and of a searchable length whatever is pasted into it. */
export class TextField extends Input {
  override setValue(value: string): void {
    super.setValue(cut(stripControls(value).replace(/[\n\t]/g, " "), MAX_QUERY_CHARS));
  }

  override handleInput(data: string): void {
    super.handleInput(data.startsWith("\x1b[200~") ? data.replace(/\r\n?|\n/g, " ") : data);
    const value = this.getValue();
    if (value.length > MAX_QUERY_CHARS || stripControls(value) !== value) this.setValue(value);
  }
}

/** Enter answers, and Esc cancels. */
export function askText(
  screen: Screen,
  { colors }: Theme,
  { label, placeholder }: { label: string; placeholder?: string },
  answer: (text: string) => void,
): void {
  const field = new TextField({ prompt: ` ${colors.bold(label)}`, placeholder, placeholderStyle: colors.dim });
  field.focused = true;
  field.onEscape = () => screen.pop();
  field.onSubmit = (text) => {
    screen.pop();
    answer(text.trim());
  };
  screen.push({ render: (width) => field.render(width), input: (data) => field.handleInput(data) });
}

const CHOICE_KEYS = "123456789abcdefghijklmnopqrstuvwxyz";

/** A digit answers, and any other key cancels. */
export function askChoice(
  screen: Screen,
  { colors, rule }: Theme,
  { label, choices }: { label: string; choices: string[] },
  answer: (choice: string) => void,
): void {
  screen.push({
    render(width) {
      const lines = [""];
      for (const [at, choice] of choices.entries()) {
        const item = ` ${colors.bold(colors.cyan(CHOICE_KEYS[at]))} ${choice}  `;
        lines.push(...(Bun.stringWidth(lines.at(-1) + item) > width ? [item] : [lines.pop() + item]));
      }
      return [rule(width), ` ${colors.bold(label)}`, ...lines];
    },
    input(data) {
      screen.pop();
      const key = keyOf(data);
      const choice = choices.find((_, at) => CHOICE_KEYS[at] === key);
      if (choice) answer(choice);
    },
  });
}
