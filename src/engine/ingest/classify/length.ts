import { WHOLE_REPLY, type Changes, type Download } from '../../../model/download';
import { unvouchedOf, withoutDoubts } from '../../../model/evidence';
import { prefixOf } from '../../../lib/range';
import type { Head } from '../../http/head';
import { auditOf, heldEndOf } from '../../stored/coverage';
import type { Position } from './position';
import type { Exchange, Take } from './verdict';

export type LearnedFacts = Pick<Take, 'learned' | 'learnedOfSource'>;

/** What the reply shows of the file's length, or `changed` where it contradicts what is known. */
export function classifyLength(exchange: Exchange, head: Head, position: Position): LearnedFacts | 'changed' {
  const { asked, download, source } = exchange;
  const { total } = download;
  const from = position.whole && head.status === 200 ? WHOLE_REPLY : (asked?.start ?? 0);
  // A source that has understated the length will do so again on every reply from the start.
  const understatesAgain = source.understates && position.whole && Boolean(position.end);
  const stated = head.total ?? (position.whole && !understatesAgain ? position.end : undefined);
  // Without Content-Range, a reply to "the rest" may still be cut short by the server: it gives a least length.
  const atLeast = stated ?? (asked?.end === Infinity || total === 0 ? position.end : undefined);
  const facts = (learned: Changes = {}): LearnedFacts => ({ learned, learnedOfSource: {} });
  if (atLeast === undefined) return facts();

  if (total === undefined) {
    const held = heldEndOf(download);
    if (stated !== undefined && stated < held) return 'changed';
    const believable = head.total !== undefined || (!source.understates && atLeast >= held);
    return believable ? facts({ total: atLeast, totalFrom: from, totalConfirmed: false }) : facts();
  }
  if (atLeast === total) {
    return from === download.totalFrom ||
      (from <= 0 && download.totalFrom === WHOLE_REPLY) ||
      download.totalConfirmed
      ? facts()
      : facts(confirmedLength(download));
  }
  if (atLeast < total) return stated === undefined ? facts() : 'changed';
  // A server that understates gives the same length each time, so two whole replies that differ are two files.
  const bothWhole =
    from === WHOLE_REPLY && download.totalFrom === WHOLE_REPLY && !download.doubts.includes('no-length');
  const longer = !bothWhole && longerThanAnnounced(exchange);
  return longer
    ? { ...longer, learned: { ...longer.learned, total: head.total, totalFrom: from } }
    : 'changed';
}

export function confirmedLength(download: Download): Changes {
  return { totalConfirmed: true, doubts: withoutDoubts(download, 'no-length', 'surplus') };
}

/** What to believe when there is more file than first announced; undefined where only a change explains that. */
export function longerThanAnnounced({
  download,
  source,
}: Pick<Exchange, 'download' | 'source'>): LearnedFacts | undefined {
  if (download.totalConfirmed) return undefined;
  const ranOut = prefixOf(download.stored) === download.total;
  const understated = ranOut && (!download.joined || download.doubts.includes('no-length'));
  if (!understated && !source.hidesPosition) return undefined;
  // Where a short reply cannot be told from a replaced file, the stored bytes are read again.
  const ambiguous = !ranOut || unvouchedOf(download).length > 0;
  return {
    learned: {
      total: undefined,
      doubts: withoutDoubts(download, 'surplus'),
      ...(ambiguous && auditOf(download)),
    },
    learnedOfSource: { understates: true },
  };
}

/** An empty file has no first byte to ask for, so a server may refuse the range. */
export function isEmptyFile({ download }: Exchange, head: Head): boolean {
  return head.total === 0
    ? !download.total && !heldEndOf(download)
    : head.total === undefined && download.total === 0;
}
