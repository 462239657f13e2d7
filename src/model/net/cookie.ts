export interface StoredCookie {
  domain: string;
  path: string;
  name: string;
  value: string;
  /** It goes to `domain` alone, and to no subdomain. */
  hostOnly: boolean;
  secure: boolean;
  setAt: number;
  expiresAt: number;
  /** The value that the user had given under this name, in the request that the host answered with this one. */
  replaces?: string;
}

/** A cookie without an expiry has to outlast a restart, as downloads do, but not for ever. */
export const SESSION_COOKIE_MS = 30 * 24 * 3_600_000;

/** A cookie's key is its domain, path and name. */
export interface CookieStore {
  all(): Promise<StoredCookie[]>;
  change(put: StoredCookie[], remove: StoredCookie[]): Promise<void>;
}

export interface CookieCommands {
  /** Empties the jar. Gives how many cookies it held. */
  forgetCookies(input: object): number;
}
