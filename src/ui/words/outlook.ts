import { expiryOf } from '../../formats/links/link-expiry';
import type { Download } from '../../model/download';
import { withinHours } from '../../model/hours';
import type { Settings } from '../../model/settings';
import { formatMoment } from '../../text/units';

/** Below this a download is over before the user could act on what is said of it. */
export const LARGE = 100_000_000;

/** A download that has this long to go may outlast the worker. */
export const LONG_MS = 60_000;

/** What sets an unfinished download apart, which the user should know before hours are spent on it. */
export function outlookOf({ sources, total, version, given }: Download, settings: Settings): string[] {
  const isLimited = Boolean(given.speedLimit || settings.downloadSpeedLimit || settings.totalSpeedLimit);
  const source = sources.find(({ dropped, replaced }) => !dropped && !replaced);
  const expiry = source && expiryOf(source.url);
  return [
    source?.ranges === 'whole' && 'This server cannot resume: after a break, it sends from the start again.',
    isLimited &&
      source?.route !== 'relay' &&
      (source?.ranges === 'whole' || source?.vouches === false) &&
      'The speed limit cannot hold this server back without the relay: the browser reads ahead.',
    expiry && `The link ${expiry > Date.now() ? 'expires' : 'expired'}: ${formatMoment(expiry)}.`,
    version && total === undefined && 'The server gives no size.',
  ].filter((sentence) => typeof sentence === 'string');
}

/** Outside the hours that the user chose, when they next begin. */
export function startWords(hours: Settings['hours']): string[] {
  if (!hours || withinHours(hours, Date.now())) return [];
  const start = new Date();
  const isTomorrow = start.setHours(0, hours.from, 0, 0) < Date.now();
  if (isTomorrow) start.setDate(start.getDate() + 1);
  return [
    `starts ${isTomorrow ? 'tomorrow ' : ''}at ${start.toLocaleTimeString(undefined, { timeStyle: 'short' })}`,
  ];
}

/** What to say where a repair has run its course, for all of them, and the checksum still fails. */
export function failedRepairWords(downloads: readonly Download[]): string | undefined {
  return downloads.every(
    ({ status, triedAlone }) =>
      status.problem?.kind === 'checksum-mismatch' && !status.problem.obstacle && triedAlone?.length,
  )
    ? 'Repair did not help: asking the server again gave no match. The checksum may be for another version, or the server’s copy is damaged.'
    : undefined;
}
