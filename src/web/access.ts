// Who may read, and who may write. The server starts programs, so every write needs the token.
import { createHmac, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { readOnlyToken } from "../app/serving/token";
import { TrialbookError } from "../system/errors";
import { sha256 } from "../system/hash";

export interface AccessOptions {
  token: string;
  /** The address that the server listens on. */
  host: string;
  allowHosts: readonly string[];
  private: boolean;
  /** Differs between any two servers. Browsers send a cookie to every port of a host. */
  serverKey: string;
  base: string;
}

const hostnameOf = (host: string): string | undefined =>
  URL.parse(host.includes("://") ? host : `http://${isIP(host) === 6 ? `[${host}]` : host}`)?.hostname;

function isLoopback(name: string | undefined): boolean {
  return name === "localhost" || name === "[::1]" || /^127\.\d+\.\d+\.\d+$/.test(name ?? "");
}

function same(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
}

/** What lets its holder in: a token, or the cookie that a link with it sets. */
interface Pass {
  token: string;
  cookie: string;
}

export class Access {
  private readonly exposed: boolean;
  private readonly allowed: Set<string | undefined>;
  private readonly cookieName: string;
  private readonly full: Pass;
  private readonly readOnly: Pass;

  constructor(private readonly options: AccessOptions) {
    this.exposed = !isLoopback(hostnameOf(options.host));
    this.allowed = new Set(options.allowHosts.map(hostnameOf).filter(Boolean));
    this.cookieName = `trialbook-${sha256(options.serverKey).slice(0, 12)}`;
    // Derived, so that a cookie seen by another server on this host is not the token.
    const passOf = (token: string): Pass => ({
      token,
      cookie: createHmac("sha256", token).update(options.serverKey).digest("hex"),
    });
    this.full = passOf(options.token);
    this.readOnly = passOf(readOnlyToken(options.token));
  }

  /** Throws unless the request may go on. A link with the token gets the reply that sets the cookie. */
  check(request: Request): Response | undefined {
    const url = new URL(request.url);
    const host = request.headers.get("host") ?? url.host;
    if (!this.isOwnName(hostnameOf(host))) {
      const hint = `If the server is meant to be reached by that name, start it with --allow-host ${hostnameOf(host) ?? "NAME"}.`;
      throw new TrialbookError("forbidden", `the host "${host}" is not allowed; see --allow-host`, hint);
    }
    const reads = request.method === "GET" || request.method === "HEAD";
    if (reads && url.searchParams.has("token")) return this.signIn(url, request);
    if (!reads) this.checkOrigin(request, host);
    // Styles and scripts hold nothing of the user's, and the page that asks for the token needs them.
    const guarded = (this.options.private || this.exposed) && !url.pathname.startsWith("/assets/");
    if (!reads || (guarded && !this.shows(request, this.readOnly))) this.requireToken(request);
    return undefined;
  }

  /** The one that can write, and see what a search holds out. */
  hasToken(request: Request): boolean {
    return this.shows(request, this.full);
  }

  private shows(request: Request, pass: Pass): boolean {
    const bearer = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
    const cookie = new Bun.CookieMap(request.headers.get("cookie") ?? "").get(this.cookieName);
    return same(bearer ?? "", pass.token) || same(cookie ?? "", pass.cookie);
  }

  requireToken(request: Request): void {
    if (this.hasToken(request)) return;
    const hint = 'Open the link that "trialbook serve" printed, or send "Authorization: Bearer $(trialbook token)".';
    if (this.shows(request, this.readOnly))
      throw new TrialbookError("forbidden", "your token can only read", "Ask whoever runs this server to do that.");
    throw new TrialbookError("unauthorized", "this needs the server's token", hint);
  }

  /** A page that rebinds its own DNS name to our address still sends that name. An IP address cannot be rebound. */
  private isOwnName(name: string | undefined): boolean {
    if (isLoopback(name) || this.allowed.has(name)) return true;
    if (!this.exposed || !name) return false;
    return isIP(name.replace(/^\[|\]$/g, "")) !== 0 || [hostname(), this.options.host].map(hostnameOf).includes(name);
  }

  private checkOrigin(request: Request, host: string): void {
    const origin = request.headers.get("origin");
    if (origin === null) return;
    const from = URL.parse(origin);
    if (from && (from.host === host.toLowerCase() || this.allowed.has(from.hostname))) return;
    const hint = "If that is a proxy in front of this server, start the server with --allow-host and the proxy's name.";
    throw new TrialbookError("forbidden", `a write from ${origin} is not allowed`, hint);
  }

  private signIn(url: URL, request: Request): Response {
    const pass = [this.full, this.readOnly].find(({ token }) => same(url.searchParams.get("token") ?? "", token));
    if (!pass) {
      throw new TrialbookError(
        "unauthorized",
        "the link's token is wrong",
        'Open the link that "trialbook serve" printed.',
      );
    }
    url.searchParams.delete("token");
    const { base } = this.options;
    const attributes = { path: base, httpOnly: true, sameSite: "strict", maxAge: 30 * 86_400 } as const;
    // An owner who tries the link that they are about to share stays signed in.
    const cookie = new Bun.Cookie(this.cookieName, (this.hasToken(request) ? this.full : pass).cookie, attributes);
    const location = base + url.pathname.replace(/^\/+/, "") + url.search;
    return new Response(null, { status: 303, headers: { location, "set-cookie": cookie.toString() } });
  }
}
