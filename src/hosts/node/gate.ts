import { createHash, randomUUID, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import QuickLRU from 'quick-lru';
import { keyHeaders } from '../../model/net/relay';

/** Decides who may use the relay, where a proxy makes every caller look local. */
export interface Gate {
  admits(request: IncomingMessage): boolean;
  /** For a caller that was admitted. See `RelayHello.ticket`. */
  newTicket(): string | undefined;
  admitsSocket(request: IncomingMessage): boolean;
}

export const OPEN_GATE: Gate = { admits: () => true, newTicket: () => undefined, admitsSocket: () => true };

/** Digests have one length, so comparing them takes the same time whatever was sent. */
const digestOf = (text = ''): Buffer => createHash('sha256').update(text).digest();

export function createGate(key: string): Gate {
  const expected = digestOf(keyHeaders(key).authorization);
  const tickets = new QuickLRU<string, true>({ maxSize: 1000, maxAge: 30_000 });
  return {
    admits: ({ headers }) => timingSafeEqual(digestOf(headers.authorization), expected),
    newTicket() {
      const ticket = randomUUID();
      tickets.set(ticket, true);
      return ticket;
    },
    admitsSocket({ headers: { 'sec-websocket-protocol': ticket = '' } }) {
      return tickets.has(ticket) && tickets.delete(ticket);
    },
  };
}
