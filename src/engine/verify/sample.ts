import type { Bytes } from '../../model/bytes';
import type { Download, Source } from '../../model/download';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Range } from '../../model/range';
import { Body } from '../http/body';
import type { Context } from '../context';
import { Refusal, takeOf } from './validate';
import { headOf } from '../http/head';
import { classify } from './classify/classify';
import type { Drift, Take } from './classify/verdict';
import { requestFor } from '../transfer/range-request';
import type { Reply } from '../ports';
import { sleep } from '../../model/waiting';

const TRIES = 4;
const PATIENCE_MS = 20_000;

export interface Sample {
  take: Take;
  reply: Reply;
  /** Absent where the server would send them only after too much else. */
  bytes?: Bytes;
}

/** Asks a source for a few bytes and has the reply judged against `download`, storing nothing. */
export async function sample(
  context: Context,
  download: Download,
  source: Source,
  range: Range,
  signal: AbortSignal,
): Promise<Sample> {
  let drift: Drift | undefined;
  for (let attempt = 1; ; attempt++) {
    try {
      const ask = (connection: AbortSignal): Promise<Sample> =>
        sampleOnce(context, download, source, range, drift, connection);
      return await context.hosts.withConnection(source.url, signal, ask, { patienceMs: PATIENCE_MS });
    } catch (error) {
      signal.throwIfAborted();
      const failure =
        error instanceof ProblemError
          ? error
          : new ProblemError({ kind: 'stalled', host: hostOf(source.url) }, true);
      if (!failure.retryable || attempt === TRIES) throw failure;
      if (failure instanceof Refusal && failure.verdict.kind === 'wait') drift = failure.verdict.drift;
      await sleep(context.clock, Math.min(PATIENCE_MS, failure.retryAfterMs ?? 200 * attempt), signal);
    }
  }
}

async function sampleOnce(
  { network, clock, tuning }: Context,
  download: Download,
  source: Source,
  asked: Range,
  drift: Drift | undefined,
  signal: AbortSignal,
): Promise<Sample> {
  const reply = await network.request(requestFor(download, source, source.url, asked, signal));
  const body = new Body(reply, hostOf(source.url));
  const head = headOf(reply, reply.status < 300 ? await body.peek(tuning.overlap) : new Uint8Array());
  const exchange = { asked, download, source, drift, now: clock.now() };
  let verdict = classify(exchange, head);
  // There may be no stored bytes to place it by. The caller compares the sample, which settles it.
  if (verdict.kind === 'compare')
    verdict = classify({ ...exchange, located: verdict.orWhole ? 0 : asked.start }, head);
  if (verdict.kind === 'narrow')
    return {
      reply,
      take: takeOf(
        classify({ ...exchange, asked: undefined }, { ...head, range: undefined, total: undefined }),
        head,
      ),
    };
  const take = takeOf(verdict, head);
  const skip = asked.start - take.offset;
  if (skip > tuning.chunk) return { take, reply };
  const end = skip + Math.min(asked.end - asked.start, 16 * tuning.overlap);
  const bytes = (await body.peek(end)).subarray(skip, end);
  if (body.cut && !bytes.length) throw body.cut;
  return { take, reply, bytes };
}

/** A few places across the ranges, their very start and end among them. */
export function samplePlaces(ranges: readonly Range[], { overlap }: Context['tuning']): Range[] {
  const size = 16 * overlap;
  const length = ranges.reduce((sum, { start, end }) => sum + end - start, 0);
  const places = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => {
    let into = Math.floor(share * Math.max(0, length - 1));
    const range = ranges.find(({ start, end }) => into < end - start || void (into -= end - start));
    if (!range) return [];
    const start = Math.max(range.start, Math.min(range.start + into, range.end - size));
    return [{ start, end: Math.min(range.end, start + size) }];
  });
  return places.filter(({ start }, index) => start !== places[index - 1]?.start);
}
