import { HELLO_PATH, KEY_FRAGMENT, KEY_SHAPE, toRelay } from '../../model/net/relay';
import { send } from '../client/send';

export const HOW_TO_PAIR =
  'On your computer, add --pair to your keepbytes command. Then scan the code that it prints, or open its link.';

/** Asked from the page, since only a page can get the user's permission to reach a local address. */
export async function answerTo(address: string, key?: string): Promise<'admitted' | 'refused' | 'silent'> {
  const response = await fetch(address + HELLO_PATH, toRelay(key)).catch(() => undefined);
  if (response?.ok) return 'admitted';
  return response?.status === 401 ? 'refused' : 'silent';
}

/**
 * Takes a pairing link, or its key alone. The key is kept only once the relay has taken it, so that an old link
 * cannot replace a good one. Throws an error whose message says what to do.
 */
export async function pair(address: string, link: string): Promise<void> {
  const key = link.split(KEY_FRAGMENT).at(-1)!.trim();
  if (!KEY_SHAPE.test(key)) throw new Error(`That is not a whole pairing link. ${HOW_TO_PAIR}`);
  const answer = await answerTo(address, key);
  if (answer === 'refused') throw new Error(`That pairing link is wrong or out of date. ${HOW_TO_PAIR}`);
  if (answer === 'silent')
    throw new Error(`No relay answers at ${address}. See that it runs, then use the pairing link again.`);
  await send('keepRelayKey', { address, key });
}
