import type { Source } from '../../../model/download';
import { hostOf } from '../../../model/link';
import type { Head } from '../../http/head';
import { classifyContent } from './content';
import { classifyIdentity } from './identity';
import { isEmptyFile, classifyLength } from './length';
import { classifyPosition, type Placement } from './position';
import { classifyStatus } from '../../http/status';
import type { Exchange, Verdict } from './verdict';

const CHANGED_LENGTH: Verdict = { kind: 'ask', problem: { kind: 'changed', evidence: 'length' } };

/** What a reply means. Each step can end the matter; a reply that passes them all is taken. */
export function classify(exchange: Exchange, head: Head): Verdict {
  if (head.status === 416) return classifyRefusedRange(exchange, head);
  if (![200, 203, 206].includes(head.status)) return classifyStatus(exchange, head);
  const refusal = classifyContent(exchange, head);
  if (refusal) return refusal;
  const identity = classifyIdentity(exchange, head);
  if (identity.kind !== 'same') return identity;
  const placement = classifyPosition(exchange, head);
  if (placement.kind !== 'placed') return placement;
  const length = classifyLength(
    { ...exchange, download: { ...exchange.download, ...identity.learned } },
    head,
    placement,
  );
  if (length === 'changed') return CHANGED_LENGTH;
  return {
    ...placement,
    kind: 'take',
    learned: { ...identity.learned, ...length.learned },
    learnedOfSource: { ...rangeSupport(exchange, placement), route: head.route, ...length.learnedOfSource },
  };
}

function classifyRefusedRange(exchange: Exchange, head: Head): Verdict {
  const { download, source } = exchange;
  if (isEmptyFile(exchange, head)) {
    const learned = { total: 0, totalConfirmed: true };
    return { kind: 'take', offset: 0, end: 0, whole: true, assumed: false, learned, learnedOfSource: {} };
  }
  if (head.total !== undefined && download.total !== undefined && head.total !== download.total)
    return CHANGED_LENGTH;
  return { kind: 'wait', problem: { kind: 'odd-reply', host: hostOf(source.url) } };
}

function rangeSupport({ asked, source }: Exchange, { whole, assumed }: Placement): Partial<Source> {
  if (whole) return asked || !source.ranges || source.ceiling === 'whole' ? { ranges: 'whole' } : {};
  return { ranges: source.ceiling ?? 'parallel', ...(assumed && { hidesPosition: true }) };
}
