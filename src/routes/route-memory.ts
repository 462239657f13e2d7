import type { FileRequest, Reply } from '../engine/ports';

export interface RouteMemory {
  prefersRelay(request: FileRequest): boolean;
  everReadable(request: FileRequest): boolean;
  directWorked(request: FileRequest): void;
  /** The relay got a reply where the direct route had just failed. */
  relayRescued(request: FileRequest, reply: Reply): void;
}

const RESCUES_TO_PREFER = 3;
const PREFER_MS = 120_000;

/**
 * Spares a host without CORS a failed direct request before each relayed one. A dropped connection looks
 * just like missing CORS, so the preference takes evidence, and lapses.
 */
export function createRouteMemory(): RouteMemory {
  const origins = new Map<string, { readable?: boolean; rescues: number; until: number }>();
  // A host may allow plain requests and still fail the preflight that a header brings.
  const keyOf = ({ url, headers = {} }: FileRequest): string =>
    [new URL(url).origin, ...Object.keys(headers).sort()].join(' ');

  return {
    prefersRelay: (request) => Date.now() < (origins.get(keyOf(request))?.until ?? 0),
    everReadable: (request) => origins.get(keyOf(request))?.readable ?? false,
    directWorked: (request) => void origins.set(keyOf(request), { readable: true, rescues: 0, until: 0 }),
    relayRescued(request, reply) {
      // Error pages lack CORS headers even on hosts whose files have them.
      if (reply.status >= 400) return;
      const known = origins.get(keyOf(request));
      const rescues = (known?.rescues ?? 0) + 1;
      const lacksCors = !known?.readable && !reply.header('access-control-allow-origin');
      const until = lacksCors || rescues >= RESCUES_TO_PREFER ? Date.now() + PREFER_MS : 0;
      origins.set(keyOf(request), { ...known, rescues, until });
    },
  };
}
