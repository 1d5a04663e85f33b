// A session that a handoff made opens with a shortened copy of its source. The next handoff goes back to the sources
// themselves, so that nothing is shortened, or quoted, twice.
import { writtenIn } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { sessionsWithIds } from "../../catalog/sessions";
import { BROUGHT_BACK, CARRIED_OVER, endsHandoff, handoffOrigin, THEN_DO } from "../../session/handoff-text";
import type { Message, Session } from "../../session/model";
import { branchOf } from "../../session/turn-tree";
import { exportName } from "./export";

/** A leg is the part of a thread that happened in one session. Its messages can be gone through more than once. */
export interface Leg {
  session: Session;
  messages: Iterable<Message>;
  /** The session opens with a copy of the records of its agent's previous leg. */
  cameBack?: boolean;
}

/** An arrival is the latest handoff into a session. */
interface Arrival {
  seed: Message;
  /** So many of the session's messages were there before the agent began. */
  carried: number;
  time: number;
}

function repeatable(messages: () => Iterator<Message>): Iterable<Message> {
  return { [Symbol.iterator]: messages };
}

/** There is none in a session that was rewound into what it was given, or that cw 0.1.0 wrote. */
function arrivalIn(messages: Iterable<Message>): Arrival | undefined {
  let [seed, arrival]: [Message?, Arrival?] = [];
  let carried = 0;
  for (const message of messages) {
    const { role, text, time } = message;
    carried++;
    if (role === "seed") [seed, arrival] = [message, undefined];
    const isLast = role === "seed" ? !text.includes(CARRIED_OVER) : role === "assistant" && endsHandoff(text);
    if (seed && isLast) arrival ??= { seed, carried, time };
  }
  return arrival;
}

/** An agent that was started on a prompt has the user's words in that, and reads its source's export. */
function* after({ seed, carried }: Arrival, messages: Iterable<Message>, source?: Session): Generator<Message> {
  const asked = seed.text.includes(CARRIED_OVER) ? -1 : seed.text.indexOf(THEN_DO);
  if (asked >= 0) yield { ...seed, role: "user", text: seed.text.slice(asked + THEN_DO.length) };
  const readings = new Set<string | undefined>();
  for (const message of Iterator.from(messages).drop(carried)) {
    const { role, text, callId } = message;
    if (role === "call" && source && text.includes(exportName(source))) readings.add(callId);
    else if (role !== "result" || !readings.delete(callId)) yield message;
  }
}

/** Gives a session as it stood at some time. It may have gone on since, or been rewound. */
async function messagesUntil(catalog: Catalog, session: Session, until: number): Promise<Iterable<Message>> {
  const written = await writtenIn(catalog, session);
  if (!until || session.updated <= until) return branchOf(written);
  let turn = 0;
  for (const message of written.messages) if (message.time && message.time <= until) turn = message.turn;
  const branch = branchOf(written, written.abandoned.has(turn) ? turn : undefined);
  return repeatable(() => Iterator.from(branch).filter(({ time }) => time <= until));
}

async function sourceOf(catalog: Catalog, { seed }: Arrival): Promise<Session | undefined> {
  const origin = handoffOrigin(seed.text);
  const found = origin ? await sessionsWithIds(catalog, [origin.id], origin.tool) : [];
  return found.find(({ hidden }) => hidden !== "prompts-only");
}

/**
 * Gives the legs that led to a session, oldest first and ending with its own. Where a source is forgotten, unreadable
 * or on another machine, the oldest leg is a whole session, with the copy that it was given.
 */
export async function legsTo(catalog: Catalog, last: Session): Promise<Leg[]> {
  const legs: Leg[] = [];
  /** A return to an agent took its earlier session as that stood then. */
  const returns = new Map<string, number>();
  let leg: Leg = { session: last, messages: await messagesUntil(catalog, last, 0) };
  for (;;) {
    const { session, messages } = leg;
    const arrival = session.origin ? arrivalIn(messages) : undefined;
    const source = arrival && (await sourceOf(catalog, arrival));
    const isNew = source && ![leg, ...legs].some((one) => one.session.key === source.key);
    const cameBack = arrival?.seed.text.includes(BROUGHT_BACK);
    if (arrival && cameBack) returns.set(session.tool, arrival.time);
    else returns.delete(session.tool);
    const earlier =
      isNew && (await messagesUntil(catalog, source, returns.get(source.tool) ?? arrival.time).catch(() => undefined));
    if (!earlier) {
      const wasSeeded = arrival?.carried === 1;
      return [wasSeeded ? { session, messages: repeatable(() => after(arrival, messages)) } : leg, ...legs];
    }
    legs.unshift({ session, cameBack, messages: repeatable(() => after(arrival, messages, source)) });
    leg = { session: source, messages: earlier };
  }
}
