import * as v from 'valibot';
import { HELLO_PATH } from '../../model/net/relay';
import type { Settings } from '../../model/settings';

/** `stopped` is a relay that served this app or has answered it; `absent` is one never heard from. */
type RelayState = { address: string; spares: string[] } | 'stopped' | 'absent';

export interface RelayFinder {
  /** Without `needed`, only the app's own server or a relay already in use is asked. */
  find(needed: boolean): Promise<RelayState>;
  /** A request to the relay failed: the next `find` asks again. */
  forget(): void;
}

/** Another program may take a spare port once the relay has stopped, so the answer is soon stale. */
const FRESH_MS = 2000;
const HELLO_TIMEOUT_MS = 10_000;
const Hello = v.object({ lanes: v.array(v.pipe(v.string(), v.regex(/^http:\/\/127\.0\.0\.1:\d+$/))) });

/** No cookie of the app's origin goes along. With `no-referrer` some browsers would send `Origin: null`. */
export const TO_RELAY = {
  method: 'POST',
  cache: 'no-store',
  credentials: 'omit',
  redirect: 'error',
  referrerPolicy: 'origin',
} as const satisfies RequestInit;

export function createRelayFinder(settings: () => Settings): RelayFinder {
  const answers = new Map<string, { at: number; state: Promise<RelayState> }>();
  const heardFrom = new Set<string>();
  const mayBeOwn = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|$)/.test(location.origin);
  let ownIsStatic = !mayBeOwn;
  // The command serves the app at the root. Elsewhere, the origin's other paths may be another program's.
  const isAtRoot = !/\/.*\//.test(location.pathname);

  async function greet(address: string): Promise<RelayState> {
    const isOwn = address === location.origin;
    const signal = AbortSignal.timeout(HELLO_TIMEOUT_MS);
    const response = await fetch(address + HELLO_PATH, { ...TO_RELAY, signal }).catch(() => undefined);
    if (!response) return isOwn || heardFrom.has(address) ? 'stopped' : 'absent';
    const hello = v.safeParse(Hello, await response.json().catch(() => undefined));
    if (!hello.success) return 'absent';
    heardFrom.add(address);
    return { address, spares: hello.output.lanes };
  }

  function stateOf(address: string): Promise<RelayState> {
    let answer = answers.get(address);
    if (!answer || performance.now() - answer.at > FRESH_MS)
      answers.set(address, (answer = { at: performance.now(), state: greet(address) }));
    return answer.state;
  }

  return {
    async find(needed) {
      if (!ownIsStatic && (needed || isAtRoot || heardFrom.has(location.origin))) {
        const own = await stateOf(location.origin);
        if (own !== 'absent') return own;
        // Where the relay has answered before, another program may only hold its port for a while.
        ownIsStatic = !heardFrom.has(location.origin);
      }
      const { relayAddress } = settings();
      return needed || heardFrom.has(relayAddress) ? stateOf(relayAddress) : 'absent';
    },
    forget: () => answers.clear(),
  };
}
