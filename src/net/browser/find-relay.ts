import type { Settings } from '../../model/settings';
import { greet } from './greet';

/** Where a request to the relay goes, and what lets it in. */
export interface RelayAccess {
  address: string;
  key?: string;
  ticket?: string;
}

/**
 * `stopped` is a relay that served this app or has answered it; `absent` is one never heard from. `unpaired` is the
 * address of one that wants a key which this browser lacks.
 */
type RelayState = (RelayAccess & { spares: string[] }) | { unpaired: string } | 'stopped' | 'absent';

export interface RelayFinder {
  /** Without `needed`, only the app's own server or a relay already in use is asked. */
  find(needed: boolean): Promise<RelayState>;
  /** A request to the relay failed: the next `find` asks again. */
  forget(): void;
}

/** Another program may take a spare port once the relay has stopped, so the answer is soon stale. */
const FRESH_MS = 2000;

export function createRelayFinder(settings: () => Settings): RelayFinder {
  const answers = new Map<string, { at: number; key?: string; state: Promise<RelayState> }>();
  const heardFrom = new Set<string>();
  const own = location.origin;
  const isLoopback = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|$)/.test(own);
  let ownIsStatic = !own.startsWith('http');
  // The command serves the app at the root. Elsewhere, the origin's other paths may be another program's.
  const isAtRoot = !/\/.*\//.test(location.pathname);

  async function ask(address: string, key: string | undefined): Promise<RelayState> {
    const answer = await greet(address, key);
    if (answer === 'unpaired') return { unpaired: address };
    if (typeof answer === 'object') {
      heardFrom.add(address);
      return { address, key, ticket: answer.ticket, spares: answer.lanes };
    }
    if (key) return 'stopped';
    if (answer === 'silent')
      return (address === own && isLoopback) || heardFrom.has(address) ? 'stopped' : 'absent';
    // Where the relay has answered before, another program may only hold its port for a while.
    if (address === own) ownIsStatic = !heardFrom.has(own);
    return 'absent';
  }

  function stateOf(address: string): Promise<RelayState> {
    const key = settings().relayKeys[address];
    let answer = answers.get(address);
    if (!answer || answer.key !== key || performance.now() - answer.at > FRESH_MS)
      answers.set(address, (answer = { at: performance.now(), key, state: ask(address, key) }));
    return answer.state;
  }

  return {
    async find(needed) {
      const { relayAddress, relayKeys } = settings();
      const isWorthAsking = isLoopback ? needed || isAtRoot : needed && isAtRoot;
      if (own in relayKeys || heardFrom.has(own) || (isWorthAsking && !ownIsStatic)) {
        const state = await stateOf(own);
        if (state !== 'absent') return state;
      }
      return needed || heardFrom.has(relayAddress) ? stateOf(relayAddress) : 'absent';
    },
    forget: () => answers.clear(),
  };
}
