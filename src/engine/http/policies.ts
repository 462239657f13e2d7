/** A timer that is this late means that the device slept. */
export const SLEEP_MS = 4000;

export interface Backoff {
  firstMs: number;
  mostMs: number;
}

/** How long to wait after failures in a row, by their kind. */
export const BACKOFFS = {
  failure: { firstMs: 200, mostMs: 20_000 },
  unreachedHost: { firstMs: 200, mostMs: 15_000 },
  mismatch: { firstMs: 200, mostMs: 1000 },
  /** Short, since the timeout has been waited out already. */
  stall: { firstMs: 1000, mostMs: 5000 },
  /** How long next to nothing may arrive before a fresh request is tried beside the slow one. */
  race: { firstMs: 8000, mostMs: 300_000 },
  /** A page came in place of the file: a Wi-Fi portal's soon goes away, but a login page stays. */
  notTheFile: { firstMs: 200, mostMs: 40_000 },
  /** A 429 that does not say how long. */
  rateLimit: { firstMs: 5000, mostMs: 60_000 },
  /** Most likely a dead link or a host without CORS, and there may be thousands. */
  hopeless: { firstMs: 200, mostMs: 600_000 },
} satisfies Record<string, Backoff>;

/** Doubles up to a ceiling. `random` spreads the waits, so that many downloads do not return together. */
export function backoffMs({ firstMs, mostMs }: Backoff, failures: number, random: number): number {
  return Math.min(mostMs, firstMs * 2 ** (failures - 1)) * (1 + random / 2);
}

export interface Policy {
  /** How long the host may send nothing. */
  silenceMs: number;
  /** While no answer has come, another request is made this often. */
  askAgainMs?: number;
  tries: number;
  /** A host that asks for a longer wait is not tried again. */
  longestWaitMs: number;
}

export const POLICIES = {
  /** The transfer tries again by itself, for ever. */
  range: { silenceMs: 15_000, askAgainMs: 45_000, tries: 1, longestWaitMs: 0 },
  sample: { silenceMs: 20_000, tries: 4, longestWaitMs: 20_000 },
  checksumFile: { silenceMs: 10_000, tries: 1, longestWaitMs: 0 },
  lookUp: { silenceMs: 60_000, tries: 3, longestWaitMs: 15_000 },
  /** The job tries again by itself. */
  job: { silenceMs: 30_000, tries: 1, longestWaitMs: 0 },
} satisfies Record<string, Policy>;
