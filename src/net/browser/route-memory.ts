import QuickLRU from 'quick-lru';
import type { Reply } from '../../engine/ports';

/** What has been seen of one origin. */
export interface OriginFacts {
  directWorked: boolean;
  relayWorked: boolean;
  /** Until then the browser goes first, because it got through where the relay did not. */
  avoidRelayUntil: number;
  directRequests: number;
}

export interface RouteMemory {
  of(url: string): OriginFacts;
  /** Whether a page would see all that matters of this address. CORS can differ from one path to the next. */
  isExposed(url: string): boolean;
  relayed(reply: Reply): void;
  /** The direct route failed or was refused, perhaps with headers that it hid. The address stays with the relay. */
  directFailed(url: string): void;
}

const MATTERING = [
  ...['etag', 'content-disposition', 'content-encoding', 'retry-after'],
  ...['digest', 'repr-digest', 'link', 'refresh'],
];

export function createRouteMemory(appOrigin: string): RouteMemory {
  const origins = new QuickLRU<string, OriginFacts>({ maxSize: 1000 });
  const addresses = new QuickLRU<string, 'exposed' | 'failed'>({ maxSize: 1000 });

  function of(url: string): OriginFacts {
    const { origin } = new URL(url);
    if (!origins.has(origin))
      origins.set(origin, { directWorked: false, relayWorked: false, avoidRelayUntil: 0, directRequests: 0 });
    return origins.get(origin)!;
  }

  return {
    of,
    isExposed: (url) => addresses.get(url) === 'exposed',
    relayed(reply) {
      if (reply.status < 400) of(reply.url).relayWorked = true;
      if (addresses.get(reply.url) === 'failed') return;
      // Only the relay sees where a reply without ranges really ends, and can hold it to a speed limit.
      if (reply.status === 206 && exposesAll(reply, appOrigin)) addresses.set(reply.url, 'exposed');
      else addresses.delete(reply.url);
    },
    directFailed: (url) => void addresses.set(url, 'failed'),
  };
}

function exposesAll({ header }: Reply, appOrigin: string): boolean {
  if (!['*', appOrigin].includes(header('access-control-allow-origin') ?? '')) return false;
  const exposed = (header('access-control-expose-headers') ?? '').toLowerCase().split(/\s*,\s*/);
  const needed = ['content-range', ...MATTERING.filter((name) => header(name) !== undefined)];
  return exposed.includes('*') || needed.every((name) => exposed.includes(name));
}
