import { KEY_FRAGMENT } from '../../../model/net/relay';
import { send } from '../../../ui/client/send';
import { answerTo, HOW_TO_PAIR, pair } from '../../../ui/hosts/pair';
import { library } from '../../../ui/state/library.svelte';
import { notices } from '../../../ui/state/notices.svelte';
import { isServedByCommand } from '../moving/address';

/** Takes a pairing link out of the address bar, and returns it. */
export function takePairingLink(): string | undefined {
  const { href, hash, pathname, search } = location;
  if (!hash.startsWith(KEY_FRAGMENT)) return undefined;
  history.replaceState(history.state, '', pathname + search);
  return href;
}

/** Pairs by the link that opened the app, or by a later one in this tab. Without one, says whether one is needed. */
export function followPairingLinks(first: string | undefined): void {
  addEventListener('hashchange', () => {
    const link = takePairingLink();
    if (link) void pairBy(link);
  });
  void (first ? pairBy(first) : sayIfUnpaired());
}

async function pairBy(link: string): Promise<void> {
  await pair(location.origin, link).then(
    () => notices.show({ text: 'This browser is paired. It can now download from any host.' }),
    ({ message }: Error) => notices.show({ text: message, failure: true }),
  );
}

async function sayIfUnpaired(): Promise<void> {
  if (location.protocol !== 'https:' || !(await isServedByCommand())) return;
  const address = location.origin;
  const key = await send('relayKey', { address });
  if ((await answerTo(address, key)) !== 'refused') return;
  notices.show({
    text: `This browser is not paired, so most hosts are out of its reach. ${HOW_TO_PAIR}`,
    failure: true,
    while: () => !library.loaded || library.settings.relayKeys[address] === key,
  });
}
