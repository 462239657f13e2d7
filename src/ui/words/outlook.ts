import { expiryOf } from '../../formats/link-expiry';
import type { Download } from '../../model/download';
import { host } from '../client/host';
import { formatMoment, formatSize } from './units';

/** Below this a download is over before the user could act on what is said of it. */
export const LARGE = 100_000_000;

/** What the user should know of an unfinished download before hours are spent on it. */
export function outlookOf({ sources, total, version }: Download, always = false): string[] {
  const source = sources.find(({ dropped, replaced }) => !dropped && !replaced);
  const expiry = source && expiryOf(source.url);
  const large = version && (always || total === undefined || total >= LARGE);
  return [
    source?.ranges === 'whole' && 'This server cannot resume: after a break, it sends from the start again.',
    large && source?.ranges && source.ranges !== 'whole' && 'Can resume after any break.',
    expiry && `The link ${expiry > Date.now() ? 'expires' : 'expired'}: ${formatMoment(expiry)}.`,
    large && total === undefined && 'The server gives no size.',
    large && secondCopyWords(total),
  ].filter((sentence) => typeof sentence === 'string');
}

export function secondCopyWords(total?: number): string {
  return `Saving needs room for a second copy${total ? ` (${formatSize(total)})` : ''}.`;
}

export function withoutTabWords(): string {
  return host.needsTab ? 'Pauses soon after the last tab closes, until you return.' : '';
}
