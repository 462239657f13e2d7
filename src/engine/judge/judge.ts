import type { Source } from '../../model/download';
import { hostOf } from '../../model/link';
import type { Head } from '../head';
import { judgeContent } from './content';
import { judgeIdentity } from './identity';
import { isEmptyFile, judgeLength } from './length';
import { judgePosition, type Placement } from './position';
import { judgeStatus } from './status';
import type { Question, Verdict } from './verdict';

const CHANGED_LENGTH: Verdict = { kind: 'ask', problem: { kind: 'changed', evidence: 'length' } };

/** What a reply means. Each step can end the matter; a reply that passes them all is taken. */
export function judge(question: Question, head: Head): Verdict {
  if (head.status === 416) return judgeRefusedRange(question, head);
  if (![200, 203, 206].includes(head.status)) return judgeStatus(question, head);
  const refusal = judgeContent(question, head);
  if (refusal) return refusal;
  const identity = judgeIdentity(question, head);
  if (identity.kind !== 'same') return identity;
  const placement = judgePosition(question, head);
  if (placement.kind !== 'placed') return placement;
  const length = judgeLength(
    { ...question, download: { ...question.download, ...identity.learned } },
    head,
    placement,
  );
  if (length === 'changed') return CHANGED_LENGTH;
  return {
    ...placement,
    kind: 'take',
    learned: { ...identity.learned, ...length.learned },
    learnedOfSource: { ...rangeSupport(question, placement), route: head.route, ...length.learnedOfSource },
  };
}

function judgeRefusedRange(question: Question, head: Head): Verdict {
  const { download, source } = question;
  if (isEmptyFile(question, head)) {
    const learned = { total: 0, totalConfirmed: true };
    return { kind: 'take', offset: 0, end: 0, whole: true, assumed: false, learned, learnedOfSource: {} };
  }
  if (head.total !== undefined && download.total !== undefined && head.total !== download.total)
    return CHANGED_LENGTH;
  return { kind: 'wait', problem: { kind: 'odd-reply', host: hostOf(source.url) } };
}

function rangeSupport({ asked, source }: Question, { whole, assumed }: Placement): Partial<Source> {
  if (whole) return asked || !source.ranges || source.ceiling === 'whole' ? { ranges: 'whole' } : {};
  return { ranges: source.ceiling ?? 'parallel', ...(assumed && { hidesPosition: true }) };
}
