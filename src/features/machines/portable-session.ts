// This writes a session for another machine, and reads one that has come from there.
import * as z from "zod";
import { messageSchema, PORTABLE_FORMAT, portableHeader, readPortable } from "../../agents/formats/portable";
import { messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { readFirstRecord } from "../../platform/records";
import type { Message, RemoteSession, Session } from "../../session/model";
import { sanitizeMessage } from "../../session/text";
import { type BoundedView, boundedView, type ViewRequest } from "../insight/bounded-view";
import { type CheckoutState, checkoutSchema } from "./checkout";
import { type Directories, type Place, placeSchema } from "./directories";
import { entrySchema, remoteSession } from "./machine-index";
import { entryMaker } from "./own-index";

const amount = z.int().nonnegative();
const gapSchema = z.object({
  role: z.literal("gap"),
  count: amount,
  toolsOnly: z.boolean(),
  last: z.literal(true).optional(),
});

const viewSchema = z.object({
  entries: z.array(z.union([gapSchema, messageSchema.transform((message) => sanitizeMessage(message))])),
  hit: z.object({ message: amount, start: amount, end: amount, turn: amount, total: amount }).optional(),
});

const headerSchema = portableHeader.extend({
  session: entrySchema,
  place: placeSchema,
  branch: z.int().optional(),
  checkout: checkoutSchema.optional().catch(undefined),
  view: viewSchema.optional(),
});

export interface PortableSession {
  session: RemoteSession;
  place: Place;
  /** The messages are of this branch, and not the live one. */
  branch?: number;
  checkout?: CheckoutState;
  /** A view that was asked for comes in place of the messages. */
  view?: BoundedView;
  messages: Message[];
}

interface Wanted extends Pick<PortableSession, "branch" | "checkout"> {
  view?: ViewRequest;
}

export async function portableLines(
  catalog: Catalog,
  session: Session,
  directories: Directories,
  { branch, checkout, view: wanted }: Wanted = {},
): Promise<Iterable<string>> {
  const place = await directories.describe(session.cwd);
  const messages = await messagesOf(catalog, session, { branch });
  const view = wanted && boundedView(messages, wanted);
  function* lines(): Generator<string> {
    const { started } = session;
    yield JSON.stringify({
      ...PORTABLE_FORMAT,
      session: entryMaker(catalog)(session),
      started,
      place,
      branch,
      checkout,
      view,
    });
    let count = 0;
    for (const message of view ? [] : messages) {
      count++;
      yield JSON.stringify(message);
    }
    yield JSON.stringify({ end: count });
  }
  return lines();
}

/** Checks a session's file, and masks it again. */
export async function readPortableSession(path: string, wanted: RemoteSession): Promise<PortableSession> {
  const messages: Message[] = [];
  const { session, started, place, branch, checkout, view } = await readPortable(path, {
    header: headerSchema,
    wanted,
    subject: `the transcript from ${wanted.machine}`,
    onMessage: (message) => messages.push(sanitizeMessage(message)),
  });
  const remote = remoteSession(session, { name: wanted.machine, ssh: wanted.ssh });
  return { session: { ...remote, started }, place, branch, checkout, view, messages };
}

/** Gives where a synced session's directory is, if its file says. Whoever reads the rest reports any damage. */
export async function placeInFile(path: string): Promise<Place | undefined> {
  return headerSchema.safeParse(await readFirstRecord(path).catch(() => undefined)).data?.place;
}
