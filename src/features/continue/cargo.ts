// The cargo is what a handoff carries: an opening, as much of the conversation as fits, and the state of the work.
import { findAgent } from "../../agents/registry";
import type { Catalog } from "../../catalog/catalog";
import { plural } from "../../platform/format";
import {
  ACKNOWLEDGEMENT,
  closingLine,
  NO_REPLY,
  type StateSection,
  sectionText,
  WORK_STATE_HEADING,
} from "../../session/handoff-text";
import { imageNotes } from "../../session/images";
import { type Session, startsTurn } from "../../session/model";
import { allot, foldInto, type Piece } from "./budget";
import { type ImagePiece, imagePieces, loadImages } from "./carried-images";
import { alternate, type Entry, type History } from "./history";
import type { Leg } from "./legs";
import { type Checkout, endingOf, stateSections } from "./state-text";
import type { MessagePiece, Survey } from "./survey";

const IMAGE_NOTE_BYTES = 50;

function said(text: string): Entry {
  return { role: "assistant", text, time: 0 };
}

export class Cargo {
  readonly legs: Leg[];
  /** The ending says why the last agent stopped, and what that leaves to do. */
  readonly ending: string;
  /** Each piece has its allowance once the cargo is packed. */
  readonly pieces: Piece[] = [];
  images: ImagePiece[] = [];
  private readonly sections: (StateSection & Piece)[];

  /** Where the target continues the leg at the survey's `base`, only what followed that is carried. */
  constructor(
    readonly survey: Survey,
    readonly checkout: Checkout | undefined,
  ) {
    survey.finish();
    this.legs = survey.legs;
    const { tool, hidden } = survey.lastActive ?? (this.legs.at(-1) as Leg).session;
    this.ending =
      hidden === "prompts-only"
        ? "Only the user's prompts are left of it; the replies are lost."
        : endingOf(survey.state, findAgent(tool)?.label ?? tool);
    this.sections = stateSections(survey.state, checkout, (run) => survey.isHeld(run)).map((section) => ({
      ...section,
      part: "state",
      bytes: Buffer.byteLength(section.body),
      overhead: sectionText({ ...section, body: "" }).length + 2,
    }));
  }

  get continued(): Session | undefined {
    return this.legs[this.survey.base]?.session;
  }

  stateText(sections: StateSection[] = this.sections): string {
    return [WORK_STATE_HEADING, ...sections.map(sectionText), closingLine(this.ending)].join("\n\n");
  }

  async pack(catalog: Catalog, opening: string, takesImages: () => boolean | Promise<boolean>): Promise<History> {
    const conversation = this.survey.pieces.filter((piece) => piece !== undefined);
    const pictured = conversation.filter(({ images }) => images);
    this.images = imagePieces(pictured, pictured.length > 0 && (await takesImages()));
    for (const { owner } of this.images) owner.overhead += IMAGE_NOTE_BYTES;
    const fixed = Buffer.byteLength([opening, ACKNOWLEDGEMENT, NO_REPLY, this.stateText([])].join("\n\n"));
    const others = [...this.sections, ...this.images.filter(({ omission }) => !omission)];
    // Of a run of messages that were let go, the first is enough to stand for the gap.
    const candidates = conversation.filter(({ message }, at) => message || conversation[at - 1]?.message || at === 0);
    allot(candidates, others, this.survey.budgetBytes - fixed);
    await loadImages(catalog, this.images);
    for (const piece of [conversation, this.sections].flat()) this.pieces.push(piece);

    const entries: Entry[] = [
      { role: "seed", text: opening, time: 0 },
      said(ACKNOWLEDGEMENT),
      ...this.entries(conversation),
    ];
    if (startsTurn(entries.at(-1) as Entry)) entries.push(said(NO_REPLY));
    const sections = this.sections.flatMap(({ heading, body, allowed }) =>
      allowed === undefined ? [] : { heading, body: foldInto(body, allowed) },
    );
    const history = alternate([...entries, said(this.stateText(sections))], 0);
    // The messages are dated now, because some agents delete a session whose messages look old.
    const start = Date.now() - history.length;
    return history.map((message, at) => ({ ...message, time: start + at }));
  }

  private *entries(conversation: MessagePiece[]): Generator<Entry> {
    const imagesOf = Map.groupBy(this.images, ({ owner }) => owner);
    let leftOut = 0;
    const gap = (): Entry[] => (leftOut > 0 ? [said(`[${plural(leftOut, "message")} left out]`)] : []);
    for (const piece of conversation) {
      const { message, allowed } = piece;
      if (!message || allowed === undefined) {
        leftOut++;
        continue;
      }
      yield* gap();
      leftOut = 0;
      const images = imagesOf.get(piece) ?? [];
      const attached = images.flatMap(({ image }) => image ?? []);
      yield { ...message, text: foldInto(message.text, allowed), attached };
      for (const { mark, image } of images) {
        const fate = image ? "attached above" : "left out";
        if (!image || !startsTurn(message)) yield said(imageNotes([mark]).join().replace(/]$/, `: ${fate}]`));
      }
    }
    yield* gap();
  }
}
