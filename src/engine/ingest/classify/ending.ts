import { WHOLE_REPLY, type Changes } from '../../../model/download';
import { withDoubt } from '../../../model/evidence';
import { hostOf } from '../../../model/link';
import type { Head } from '../../http/head';
import { heldEndOf, trustedOf } from '../../stored/coverage';
import { confirmedLength } from './length';
import type { Exchange, Take, Verdict } from './verdict';

interface Ended {
  kind: 'ended';
  learned: Changes;
}

/** What it means that a body ended cleanly at `position`, having added `gained` bytes. */
export function classifyEnding(
  { asked, download, source }: Exchange,
  head: Head,
  take: Take,
  { position, gained }: { position: number; gained: number },
): Ended | Verdict {
  const { total } = download;
  const ended = (learned: Changes = {}): Ended => ({ kind: 'ended', learned });
  const cut: Verdict = { kind: 'wait', problem: { kind: 'connection-cut', host: hostOf(source.url) } };
  const atHeldEnd = position === heldEndOf(download);
  const announced = head.length === position;
  // One reply that brought or matched every byte is one version, whatever came before it.
  const alone = take.offset === 0 && { joined: false, seams: [] };

  if (position === total) {
    const confirms = asked
      ? !take.whole && asked.end > total && asked.start !== download.totalFrom
      : download.totalFrom !== WHOLE_REPLY;
    return ended({ ...(confirms && confirmedLength(download)), ...alone });
  }
  if (take.whole) {
    // Two replies that end at one byte did not both lose their connection there.
    if (atHeldEnd && (total === undefined || announced || !gained)) {
      const doubts = announced ? download.doubts : withDoubt(download, 'no-length');
      return ended({ total: position, totalFrom: WHOLE_REPLY, totalConfirmed: false, doubts, ...alone });
    }
    const endsThereAgain = !gained && position === trustedOf(download).at(-1)?.end;
    return endsThereAgain || (announced && !source.understates)
      ? { kind: 'ask', problem: { kind: 'changed', evidence: 'length' } }
      : cut;
  }
  if (position < (take.end ?? 0)) return cut;
  const foundEnd =
    total === undefined && atHeldEnd && !gained && position > take.offset && (asked?.end ?? 0) > position;
  return ended(foundEnd ? { total: position, ...confirmedLength(download) } : {});
}
