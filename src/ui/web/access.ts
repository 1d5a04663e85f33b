// These guards decide who may read the page. docs/dev/internals.md gives the reason for each.
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no Trusted Types policy allowed, the browser refuses to parse any string as HTML.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  "Content-Security-Policy": POLICY.join("; "),
  "Cache-Control": "no-store",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** Any port will do, since a tunnel may change it. A site that points its own name at loopback still sends that name. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

export const guard: MiddlewareHandler = async (context, next) => {
  for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
  const { host = "", origin = `http://${host}` } = context.req.header();
  if (!LOOPBACK_HOST.test(host) || origin !== `http://${host}`) return context.body(null, 403);
  if (!["GET", "HEAD"].includes(context.req.method)) return context.body(null, 405, { Allow: "GET, HEAD" });
  return next();
};

function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

function isBearerOf(authorization: string, secret: string | undefined): boolean {
  const [given, wanted] = [Buffer.from(authorization), Buffer.from(`Bearer ${secret}`)];
  return secret !== undefined && given.length === wanted.length && timingSafeEqual(given, wanted);
}

export class Access {
  readonly token = newSecret();
  private ticket: string | undefined;

  /** Gives a stand-in for the token that works once, for a command line, which other users of the machine can read. */
  issueTicket(): string {
    this.ticket = newSecret();
    return this.ticket;
  }

  readonly required: MiddlewareHandler = async (context, next) => {
    const authorization = context.req.header("authorization") ?? "";
    if (isBearerOf(authorization, this.ticket)) this.ticket = undefined;
    else if (!isBearerOf(authorization, this.token)) return context.body(null, 401);
    return next();
  };
}
