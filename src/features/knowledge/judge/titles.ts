// The judge proposes titles for sessions whose own say nothing.
import { injectedText } from "../../../agents/read";
import { agents } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import type { Filter } from "../../../catalog/sessions";
import { isRecent, listSessions, NO_TITLE, topicOfTitle } from "../../../catalog/sessions";
import type { Session } from "../../../session/model";
import { opensLikeInjected, typedText } from "../../../session/prompts";
import { oneLine } from "../../../session/text";
import { topicOf } from "../../../session/titles";
import { askAboutEach, type LineQuestion } from "./batches";
import type { Judge, Outcome } from "./judge";
import { hasWords } from "./subjects";

export const TITLES_PER_RUN = 60;
const MAX_TITLE = 100;

const TASK = `Give each numbered session below a title that tells it from the others in a list: its concrete subject, in the
language that its user wrote in, in at most 8 words, or 30 characters of Chinese or Japanese.
Reply with one line for each session, in the form "1: the title", and nothing else.`;

/** A title is noise when it is a banner, a comment, a scheduled prompt, or the head of an e-mail. */
const NOISE =
  /[\u2500-\u259f]{6}|^(?:<!--|\[(?:cron:|mailto:|答复_|转发_)|(?:From|To|Cc|Bcc|Sent|Subject|Reply-To|发件人|收件人|主题)[:：])/;
const INJECTED = injectedText(...agents);
const TOKEN = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[!-~]{41,}$/;

/** A title is trivial by its shape, not its length: a pasted listing says less than "hi". */
export function isTrivialTitle(shown: string): boolean {
  const title = topicOfTitle(shown);
  return (
    title === NO_TITLE ||
    title.length <= 2 ||
    opensLikeInjected(title, INJECTED) ||
    !topicOf(typedText(title, INJECTED)) ||
    NOISE.test(title) ||
    TOKEN.test(title)
  );
}

/** A `Skip` says why a sweep leaves a session alone. */
export type Skip = "empty" | "live" | "titled";

export function reasonToSkip(session: Session, trivialOnly: boolean): Skip | undefined {
  if (!hasWords(session)) return "empty";
  if (trivialOnly && !isTrivialTitle(session.title)) return "titled";
  return isRecent(session) ? "live" : undefined;
}

function lacksTitle({ names }: Catalog, { key, named, title }: Session): boolean {
  return !named && !names.has(key) && isTrivialTitle(title);
}

/** Gives sessions with a trivial title that the user did not give them, newest first, empty and live ones included. */
export async function triviallyTitled(catalog: Catalog, filter: Filter): Promise<Session[]> {
  return (await listSessions(catalog, { ...filter, hidden: true })).filter(
    (session) => (!session.hidden || session.hidden === "empty") && lacksTitle(catalog, session),
  );
}

/** A name that is written stops the agent's own titler for good, so one that adds nothing is not worth writing. */
export function improvesOn({ title }: Session, proposal: string): boolean {
  const essence = (text: string): string =>
    topicOfTitle(text)
      .toLowerCase()
      .replace(/[\s\p{P}]/gu, "");
  return essence(proposal) !== essence(title) && !isTrivialTitle(proposal);
}

function cleanTitle(line: string): string {
  const title = oneLine(line)
    .replace(/^(?:\*\*|["'`“「])([^"`“「]*)(?:\*\*|["'`”」])$/, "$1")
    .trim();
  return title.length <= MAX_TITLE ? title : "";
}

export const TITLE: LineQuestion = {
  name: "title",
  instructions: TASK,
  perCall: 20,
  digestBytes: 3000,
  isDue: lacksTitle,
  clean: cleanTitle,
};

export function proposeTitles(
  catalog: Catalog,
  judge: Judge,
  sessions: Session[],
): Promise<Outcome<Session, string>[]> {
  return askAboutEach(catalog, judge, sessions, TITLE);
}
