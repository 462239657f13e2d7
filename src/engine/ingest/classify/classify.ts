import { changed, type Source } from '../../../model/download';
import { vouching } from '../../../model/evidence';
import { hostOf } from '../../../model/link';
import type { Head } from '../../http/head';
import { refusalOf } from '../../http/status';
import { classifyContent, nothingInstead } from './content';
import { classifyIdentity, validatorsOf } from './identity';
import { classifyLength, isEmptyFile } from './length';
import { classifyPosition, type Position } from './position';
import { atResource } from './resource';
import type { Exchange, Verdict } from './verdict';

function changedLength({ download: { version, stored, total } }: Exchange): Verdict {
  const listed = !version && stored.length === 0 && { listed: total };
  return { kind: 'ask', problem: { kind: 'changed', evidence: 'length', ...listed } };
}

/** What a reply means. Each step can end the matter; a reply that passes them all is taken. */
export function classify(exchange: Exchange, head: Head): Verdict {
  if (head.status === 416) return classifyRefusedRange(exchange, head);
  if (![200, 203, 206].includes(head.status)) {
    const { problem, retryable, retryAfterMs } = refusalOf(head, exchange.source.url, exchange.now);
    return { kind: retryable ? 'wait' : 'ask', problem, ms: retryAfterMs };
  }
  const refusal = classifyContent(exchange, head);
  if (refusal) return refusal;
  const identity = classifyIdentity(exchange, head);
  if (identity.kind !== 'same') return identity;
  const position = classifyPosition(exchange, head);
  if (position.kind !== 'placed') return position;
  const download = changed(exchange.download, identity.learned);
  const length = classifyLength({ ...exchange, download }, head, position);
  if (length === 'changed') return changedLength(exchange);
  const offered = validatorsOf(head, exchange.now);
  const { tag, date } = vouching(download, offered);
  const { validators, learned, learnedOfSource } = atResource(exchange, head, offered);
  return {
    ...position,
    kind: 'take',
    validators,
    learned: { ...identity.learned, ...length.learned, ...learned },
    learnedOfSource: {
      ...rangeSupport(exchange, position),
      route: head.route,
      vouches: tag || date,
      ...length.learnedOfSource,
      ...learnedOfSource,
    },
  };
}

function classifyRefusedRange(exchange: Exchange, head: Head): Verdict {
  const { download, source } = exchange;
  if (isEmptyFile(exchange, head)) {
    const problem = nothingInstead(exchange, download.name);
    if (problem) return { kind: 'wait', problem };
    const learned = { total: 0, totalConfirmed: true };
    return {
      kind: 'take',
      offset: 0,
      end: 0,
      whole: true,
      assumed: false,
      validators: {},
      learned,
      learnedOfSource: {},
    };
  }
  if (head.total !== undefined && download.total !== undefined && head.total !== download.total)
    return changedLength(exchange);
  return { kind: 'wait', problem: { kind: 'odd-reply', host: hostOf(source.url) } };
}

function rangeSupport({ asked, source }: Exchange, { whole, assumed }: Position): Partial<Source> {
  if (whole) return asked || !source.ranges || source.ceiling === 'whole' ? { ranges: 'whole' } : {};
  return { ranges: source.ceiling ?? 'parallel', ...(assumed && { hidesPosition: true }) };
}
