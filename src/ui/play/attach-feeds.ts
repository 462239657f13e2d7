// Plays a stream by handing its segments to the browser as they are. hls.js, which plays all others, knows no WebM.
import type { Feed, StoredStream } from '../../app/interface/playing';
import type { Bytes } from '../../lib/bytes';
import type { Failure } from './words';

const AHEAD_SECONDS = 20;
const BEHIND_SECONDS = 10;
/** A segment's real start and end may differ from the manifest's by this much. */
const SLACK_SECONDS = 0.3;

type FedSegment = Feed['segments'][number];

/** Where a feed's segments go. */
interface Sink {
  put(bytes: Bytes, segment: FedSegment): Promise<void>;
  dropBefore(seconds: number): Promise<void>;
}

/** Plays until `over` aborts. */
export async function attachFeeds(
  media: HTMLMediaElement,
  { load, feeds }: Pick<StoredStream, 'load'> & { feeds: Feed[] },
  startPosition: number,
  fail: (failure: Failure) => void,
  over: AbortSignal,
): Promise<void> {
  const playable = feeds.filter(({ kind }) => kind !== 'subtitles');
  if (!playable.every(({ type }) => globalThis.MediaSource?.isTypeSupported(type))) return fail('format');
  over.throwIfAborted();
  const source = new MediaSource();
  media.src = URL.createObjectURL(source);
  await next(source, ['sourceopen'], over);
  URL.revokeObjectURL(media.src);
  source.duration = Math.max(...playable.map(({ segments }) => segments.at(-1)?.end ?? 0));
  media.currentTime = startPosition;
  const shown = feeds.find(({ kind }) => kind === 'subtitles');
  const sinks = feeds.map((feed) =>
    feed.kind === 'subtitles' ? textSink(media, feed, feed === shown) : mediaSink(source, feed, over),
  );
  const lacking = playable.flatMap(({ segments }) => segments.filter(({ path }) => !path));
  const skipLacking = (): void => {
    const gap = lacking.find(
      ({ start, end }) => start - SLACK_SECONDS <= media.currentTime && media.currentTime < end,
    );
    if (gap) media.currentTime = gap.end + SLACK_SECONDS;
  };
  media.addEventListener('waiting', skipLacking, { signal: over });

  async function feedFromHere({ segments, kind }: Feed, sink: Sink, signal: AbortSignal): Promise<void> {
    const from = media.currentTime - SLACK_SECONDS;
    let init: string | undefined;
    await sink.dropBefore(Infinity);
    for (const segment of segments) {
      if (segment.end <= from || !segment.path) continue;
      while (segment.start > media.currentTime + AHEAD_SECONDS) await next(media, ['timeupdate'], signal);
      if (kind !== 'subtitles' && segment.init && segment.init !== init)
        await sink.put(await load((init = segment.init), signal), segment);
      await sink.put(await load(segment.path, signal), segment);
      const kept = segments.find(({ end }) => end > media.currentTime - BEHIND_SECONDS);
      await sink.dropBefore((kept?.start ?? 0) - SLACK_SECONDS);
      signal.throwIfAborted();
    }
  }

  // Each round lasts until the next seek.
  while (!over.aborted) {
    const round = new AbortController();
    const feeding = feeds.map((feed, index) => feedFromHere(feed, sinks[index]!, round.signal));
    Promise.all(feeding.filter((_, index) => feeds[index]!.kind !== 'subtitles'))
      .then(() => round.signal.aborted || source.endOfStream())
      .catch(() => round.signal.aborted || fail(media.error ? 'format' : 'unreadable'));
    const settled = Promise.allSettled(feeding);
    await next(media, ['seeking'], over).finally(() => round.abort());
    await settled;
  }
}

function mediaSink(source: MediaSource, { type }: Feed, over: AbortSignal): Sink {
  const buffer = source.addSourceBuffer(type);
  return {
    put(bytes, { shift }) {
      if (buffer.timestampOffset !== shift) buffer.timestampOffset = shift;
      buffer.appendBuffer(bytes);
      return next(buffer, ['updateend'], over);
    },
    async dropBefore(seconds) {
      if (buffer.buffered.length === 0 || buffer.buffered.start(0) >= seconds) return;
      buffer.remove(0, seconds);
      await next(buffer, ['updateend'], over);
    },
  };
}

function textSink(media: HTMLMediaElement, { language }: Feed, isShown: boolean): Sink {
  const track = media.addTextTrack('subtitles', language, language);
  track.mode = isShown ? 'showing' : 'disabled';
  const known = new Set<string>();
  return {
    async put(bytes, { shift }) {
      for (const { startTime, endTime, text } of await cuesIn(bytes)) {
        // A cue that spans segments stands in each.
        const name = `${startTime + shift} ${text}`;
        if (!known.has(name)) track.addCue(new VTTCue(startTime + shift, endTime + shift, text));
        known.add(name);
      }
    },
    dropBefore: async () => undefined,
  };
}

/** The browser parses WebVTT only for a track element. */
async function cuesIn(webVtt: Bytes): Promise<VTTCue[]> {
  const element = document.createElement('video').appendChild(document.createElement('track'));
  element.src = URL.createObjectURL(new Blob([webVtt], { type: 'text/vtt' }));
  element.track.mode = 'hidden';
  await next(element, ['load', 'error']);
  URL.revokeObjectURL(element.src);
  return [...(element.track.cues ?? [])] as VTTCue[];
}

function next(target: EventTarget, events: string[], signal?: AbortSignal): Promise<void> {
  const heard = new AbortController();
  const options = { signal: heard.signal };
  return new Promise<void>((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', () => reject(signal.reason), options);
    for (const event of events) target.addEventListener(event, () => resolve(), options);
  }).finally(() => heard.abort());
}
