import { KiB, MiB } from '../../lib/bytes';
import { ALLOW_PATH, toRelay, type Allowance } from '../../model/net/relay';
import type { RelayAccess } from './find-relay';

/** Wide enough to cost no speed, and a limit that is set midway still takes hold. */
const UNLIMITED_LEAD = 16 * MiB;
const LEAST_LEAD = 64 * KiB;

export interface RelayPace {
  first: Allowance;
  onRead(received: number): void;
}

/**
 * Keeps the relay, and so the host, about a second ahead of the reader. The engine reads at whatever speed its
 * limits allow just then, so the host follows each change of them.
 */
export function createPace({ address, key }: RelayAccess, bytesPerSecond?: number): RelayPace {
  const id = crypto.randomUUID();
  const least = Math.ceil(Math.max(LEAST_LEAD, Math.min(bytesPerSecond || Infinity, UNLIMITED_LEAD)));
  let [lead, upTo] = [least, least];
  let period = { since: performance.now(), received: 0 };

  function allow(): void {
    const body = JSON.stringify({ id, upTo } satisfies Allowance);
    // If the relay has stopped, the reply itself says so.
    fetch(address + ALLOW_PATH, { ...toRelay(key), body }).catch(() => undefined);
  }

  return {
    first: { id, upTo },
    onRead(received) {
      const seconds = (performance.now() - period.since) / 1000;
      if (seconds >= 1) {
        // Once the limit is raised, a short lead would itself hold the speed down.
        const speed = Math.ceil((received - period.received) / seconds);
        lead = Math.min(Math.max(least, speed), UNLIMITED_LEAD);
        period = { since: performance.now(), received };
      }
      if (upTo - received > 0.75 * lead) return;
      upTo = received + lead;
      allow();
    },
  };
}
