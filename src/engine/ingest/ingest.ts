import type { Bytes } from '../../lib/bytes';
import { changed, type Changes, type Download, type Source } from '../../model/download';
import { withDoubt } from '../../model/evidence';
import { ProblemError } from '../../model/problem';
import type { Range } from '../../lib/range';
import type { Settings } from '../../model/settings';
import type { Context } from '../context';
import { Body } from '../http/body';
import type { Head } from '../http/head';
import type { Reply } from '../ports';
import { isAwaited } from '../stored/wanted';
import { ChunkBuffer } from './chunk-buffer';
import { classify } from './classify/classify';
import { classifyEnding } from './classify/ending';
import { longerThanAnnounced, type LearnedFacts } from './classify/length';
import type { Exchange, Take } from './classify/verdict';
import { learnFromFirstReply } from './first-reply';
import { SeamEvidence } from './seams';
import { withSource, type StoredDownload } from '../stored/stored-download';
import { headWithOpening, takeOf, validate } from './validate';
import { writeChunk } from './write';

/** A reply, the request that it answers, and how its owner wants to steer it. */
export interface Delivery {
  asked?: Range;
  source: number;
  reply: Reply;
  /** Called with the head, before it is classified. */
  onHead?(head: Head): void;
  /** Called once the reply is found fit. Returning false leaves its body unread. */
  accept?(take: Take): boolean;
  /** Where to stop reading; it may move while the body arrives. */
  stopAt?(): number;
  onRead?(position: number, bytes: number): Promise<void> | undefined;
  /** Reading waits for this, with all that has arrived stored. */
  rest?(): Promise<void> | undefined;
  /** The body has ended cleanly, and its last bytes are about to be stored. */
  onBodyEnd?(position: number): void;
  onStored?(gained: number): void;
}

/** The one way in for a download's bytes, from any source, in any order, late or twice. */
export async function ingest(context: Context, stored: StoredDownload, delivery: Delivery): Promise<void> {
  const { asked, reply } = delivery;
  const ask = (): Exchange => {
    const { download } = stored;
    const source = download.sources[delivery.source] ?? { url: download.key };
    return { asked, download, source, now: context.clock.date() };
  };
  const body = new Body(reply);
  const head = await headWithOpening(reply, body, stored.download, context.tuning);
  delivery.onHead?.(head);
  const found = await validate(context, stored, ask, head, body);
  // Another reply may have taught the download something meanwhile, so it is classified again under the lock.
  const take = await stored.exclusive(async () => {
    const verdict = takeOf(classify({ ...ask(), ...found }, head), head);
    learn(context, stored, delivery, verdict);
    return verdict;
  });
  if (delivery.accept?.(take) === false) return;
  const ending = await storeBody(context, stored, delivery, { ask, body, head, take });

  if (!ending) return;
  await stored.exclusive(async () => {
    const verdict = classifyEnding(ask(), head, take, ending);
    if (verdict.kind === 'ended') stored.note(verdict.learned);
    else takeOf(verdict, head);
  });
}

/** What was learned is only noted here. It is committed with the reply's first bytes. */
function learn(context: Context, stored: StoredDownload, delivery: Delivery, take: LearnedFacts): void {
  stored.note(learnedFrom(stored.download, delivery, take, context.settings()));
}

/** What a reply that was taken changes in its download. */
export function learnedFrom(
  before: Download,
  { reply, source }: Pick<Delivery, 'reply' | 'source'>,
  take: LearnedFacts,
  settings: Settings,
): Changes {
  const first = !before.version && take.learned.version ? learnFromFirstReply(before, reply, settings) : {};
  const learned: Changes = { ...first, ...take.learned };
  return { ...learned, ...withSource(changed(before, learned), source, take.learnedOfSource) };
}

interface Validated {
  ask(): Exchange;
  body: Body;
  head: Head;
  take: Take;
}

/** Returns where the body ended, or undefined if it was left before its end. */
async function storeBody(
  context: Context,
  stored: StoredDownload,
  delivery: Delivery,
  validated: Validated,
): Promise<{ position: number; gained: number } | undefined> {
  const { body, head, take } = validated;
  const { clock, tuning } = context;
  if (head.status === 416) return { position: 0, gained: 0 };
  const evidence = new SeamEvidence(take.offset, tuning.overlap);
  let gained = 0;
  const write = async (start: number, bytes: Bytes): Promise<void> => {
    const blob = delivery.reply.slice?.({
      start: start - take.offset,
      end: start - take.offset + bytes.length,
    });
    const gain = await writeChunk(
      stored,
      { start, bytes, blob, source: delivery.source, validators: take.validators },
      evidence,
    );
    gained += gain;
    delivery.onStored?.(gain);
  };
  const writer = new ChunkBuffer(clock, tuning.chunk, take.offset, write, isAwaited(stored.download));
  let position = take.offset;
  try {
    for (;;) {
      const stopAt = Math.min(delivery.stopAt?.() ?? Infinity, head.range?.end ?? Infinity);
      const { total = Infinity } = stored.download;
      // A reply that is about to end is read to its end, which keeps its connection and shows an overrun.
      const promisesMore = take.end !== undefined && take.offset + (head.length ?? 0) > position;
      if (
        position >= Math.min(stopAt, total) &&
        (promisesMore || (position < total && position !== take.end))
      )
        return undefined;
      const part = await body.next();
      if (!part) {
        delivery.onBodyEnd?.(position);
        break;
      }
      if (position >= stopAt && position < total) return undefined;
      const room = await roomFor(context, stored, delivery, validated, position + part.length);
      const bytes = part.subarray(
        0,
        Math.max(0, Math.min(room.end, stopAt < total ? stopAt : Infinity) - position),
      );
      position += bytes.length;
      await writer.add(bytes);
      if (room.problem && position >= room.end) throw room.problem;
      await delivery.onRead?.(position, bytes.length);
      if (bytes.length < part.length) return undefined;
      const rest = delivery.rest?.();
      if (rest) await writer.drain().then(() => rest);
    }
  } finally {
    await writer.close();
  }
  return { position, gained };
}

/** How far the file may grow, and what it means that a body wants to go on to `wanted`. */
async function roomFor(
  context: Context,
  stored: StoredDownload,
  delivery: Delivery,
  validated: Validated,
  wanted: number,
): Promise<{ end: number; problem?: ProblemError }> {
  const { ask, head, take } = validated;
  const { total, given } = stored.download;
  if (total === undefined) {
    const limit = Math.max(given.unknownLengthLimit ?? 0, context.settings().unknownLengthLimit);
    return wanted > limit
      ? { end: limit, problem: new ProblemError({ kind: 'endless', limit }) }
      : { end: limit };
  }
  // A bounded range that ends one byte too late is no sign of a longer file.
  if (wanted <= total || (take.end ?? 0) > total) return { end: total };
  if (head.showsEnd && head.length !== undefined) {
    // The length was too small, or junk follows the file. The end check may tell which.
    if (!stored.download.totalConfirmed) stored.note({ doubts: withDoubt(stored.download, 'surplus') });
    return { end: total };
  }
  // Only a body that the browser has decoded can pass its own Content-Length.
  const decoded = head.length === total && !head.showsAllHeaders && take.offset === 0;
  const learnedOfSource: Partial<Source> = { ceiling: 'whole', ranges: 'whole', understates: true };
  const facts = decoded
    ? { learned: { total: undefined, totalConfirmed: false }, learnedOfSource }
    : take.end === undefined && longerThanAnnounced(ask());
  if (!facts) return { end: total, problem: new ProblemError({ kind: 'overrun', announced: total }) };
  await stored.exclusive(async () => learn(context, stored, delivery, facts));
  return roomFor(context, stored, delivery, validated, wanted);
}
