import type { Reply } from '../engine/ports';
import { retryAfterOf } from '../formats/reply-headers';
import { hostOf } from '../model/link';
import { ruleFor, type Settings } from '../model/settings';
import type { Send } from './handler';

const RETRIES = 2;
const LONGEST_WAIT_MS = 15_000;

/** For look-ups, which the engine does not pace: keeps a host rule's delay, and sits out a brief refusal. */
export function createPoliteSend(send: Send, settings: () => Settings): Send {
  const nextTurns = new Map<string, number>();

  return async (request) => {
    const host = hostOf(request.url);
    const { delayMs = 0 } = ruleFor(settings(), request.url) ?? {};
    for (let retries = 0, notBefore = 0; ; retries++) {
      const turn = Math.max(Date.now(), notBefore, nextTurns.get(host) ?? 0);
      nextTurns.set(host, turn + delayMs);
      await new Promise((resolve) => setTimeout(resolve, turn - Date.now()));
      const reply = await send(request);
      const waitMs = waitFor(reply, retries);
      if (waitMs > LONGEST_WAIT_MS || retries === RETRIES) return reply;
      notBefore = Date.now() + waitMs;
    }
  };
}

function waitFor({ status, header }: Reply, retries: number): number {
  if (![429, 500, 502, 503, 504].includes(status)) return Infinity;
  return 1000 * (Number(retryAfterOf(header)) || 2 ** retries);
}
