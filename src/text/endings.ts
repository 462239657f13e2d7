import type { DownloadState } from '../model/status';
import { counted, formatCount } from './units';

const MOST_NAMES = 3;

/** A notification's words for rows that have finished or stopped. */
export function endingWords(rows: readonly { name: string; state: DownloadState }[]): {
  title: string;
  body: string;
} {
  const stopped = rows.filter(({ state }) => state === 'blocked');
  const finished = rows.length - stopped.length;
  const step = stopped.length
    ? 'Stopped, with its bytes kept. Open KeepBytes to see what it needs.'
    : rows.some(({ state }) => state === 'complete')
      ? 'Downloaded. Open KeepBytes to save it.'
      : 'Saved.';
  if (rows.length === 1) return { title: rows[0]!.name, body: step };
  const named = stopped.length ? stopped : rows;
  const names = named.slice(0, MOST_NAMES).map(({ name }) => name);
  const more = named.length > MOST_NAMES ? ` and ${formatCount(named.length - MOST_NAMES)} more` : '';
  const counts = [
    finished && `${counted(finished, 'download')} finished`,
    stopped.length &&
      `${finished ? formatCount(stopped.length) : counted(stopped.length, 'download')} stopped`,
  ];
  return {
    title: counts.filter(Boolean).join(', '),
    body: `${stopped.length ? 'Needs you: ' : ''}${names.join(', ')}${more}`,
  };
}
