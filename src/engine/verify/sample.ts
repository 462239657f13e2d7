import { joinBytes, type Bytes } from '../../lib/bytes';
import type { Download, Source } from '../../model/download';
import { ProblemError, problemOf } from '../../model/problem';
import type { Range } from '../../lib/range';
import type { Context } from '../context';
import { Body } from '../http/body';
import { POLICIES } from '../http/policies';
import type { Reply } from '../ports';
import { classify } from '../ingest/classify/classify';
import type { Exchange, Take } from '../ingest/classify/verdict';
import { requestFor } from '../stored/sources';
import { headWithOpening, takeOf } from '../ingest/validate';

export interface Sample {
  take: Take;
  reply: Reply;
  /** Absent where the server would send them only after too much else. */
  bytes?: Bytes;
}

interface SamplePart extends Sample {
  /** What is still to be asked for, after a cut. */
  rest?: Range;
}

/** Asks a source for a few bytes and has the reply classified against `download`, storing nothing. */
export async function sample(
  context: Context,
  download: Download,
  source: Source,
  range: Range,
  signal: AbortSignal,
): Promise<Sample> {
  const ask = (asked: Range): Promise<SamplePart> =>
    context.http.request(requestFor(download, source, source.url, asked, signal), POLICIES.sample, (reply) =>
      sampleOf(context, { asked, download, source, now: context.clock.date() }, reply),
    );
  const { take, reply, ...first } = await ask(range);
  let { bytes, rest } = first;
  while (bytes && rest) {
    const next = await ask(rest);
    bytes = joinBytes([bytes, next.bytes ?? new Uint8Array()]);
    rest = next.rest;
  }
  return { take, reply, bytes };
}

/**
 * Asks for the rest of the file from a little before `offset`, and holds that reply for the transfer. Returns its
 * opening as a sample, or undefined where no reply is held. Whoever then finds fault with the link must drop it.
 */
export async function sampleAndHold(
  context: Context,
  download: Download,
  source: Source,
  offset: number,
  signal: AbortSignal,
): Promise<(Sample & { bytes: Bytes; start: number }) | undefined> {
  const { clock, http, tuning } = context;
  const host = http.hosts.of(source.url);
  // The other samples are taken beside it.
  if (host.limit < 2 || host.readyAt > clock.now()) return undefined;
  const asked = { start: Math.max(0, offset - sampleSize(tuning)), end: Infinity };
  const connection = new AbortController();
  const hangUp = (): void => connection.abort();
  signal.addEventListener('abort', hangUp);
  try {
    const request = requestFor(download, source, source.url, asked, connection.signal);
    const reply = await http.sendNow(request, POLICIES.sample);
    if (reply.status >= 300) return void hangUp();
    const body = new Body(reply);
    const exchange = { asked, download, source, now: clock.date() };
    const { take, bytes } = await sampleOf(context, exchange, reply, body);
    if (!bytes || body.cut || take.offset !== asked.start) return void hangUp();
    http.held.hold(source.url, { asked, reply: { ...reply, read: () => body.next() }, hangUp });
    return { take, reply, bytes, start: asked.start };
  } catch (error) {
    hangUp();
    // An ordinary sample, which is tried again, meets any other trouble too.
    if (signal.aborted || problemOf(error).kind === 'changed') throw error;
    return undefined;
  } finally {
    signal.removeEventListener('abort', hangUp);
  }
}

/** The link has stopped answering with the file, which says nothing against the reply that it gave. */
export function maySpendLink(error: unknown): boolean {
  return error instanceof ProblemError && !['changed', 'unusable-entry'].includes(error.problem.kind);
}

export function sampleSize({ overlap }: Context['tuning']): number {
  return 16 * overlap;
}

async function sampleOf(
  { tuning }: Context,
  exchange: Exchange & { asked: Range },
  reply: Reply,
  body = new Body(reply),
): Promise<SamplePart> {
  const { asked } = exchange;
  let head = await headWithOpening(reply, body, exchange.download, tuning);

  let verdict = classify(exchange, head);
  if (verdict.kind === 'other-tag') {
    // Under one date, the samples decide. The transfer will read again what came under another tag.
    if (!head.lastModified) throw new ProblemError({ kind: 'changed', evidence: 'tag' });
    verdict = classify(exchange, (head = { ...head, etag: undefined }));
  }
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
  const end = skip + Math.min(asked.end - asked.start, sampleSize(tuning));
  const bytes = (await body.peek(end)).subarray(skip, end);
  if (body.cut && !bytes.length) throw body.cut;
  const rest = { start: asked.start + bytes.length, end: take.offset + end };
  return { take, reply, bytes, rest: body.cut && !take.whole && rest.start < rest.end ? rest : undefined };
}

/** A few places across the ranges, their very start and end among them. */
export function samplePlaces(ranges: readonly Range[], tuning: Context['tuning']): Range[] {
  const size = sampleSize(tuning);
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
