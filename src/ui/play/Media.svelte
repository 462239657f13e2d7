<!-- @component The sound or video element, which starts where it was left. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { StoredStream } from '../../app/interface/playing';
  import { attachFeeds } from './attach-feeds';
  import type { Position } from './positions';
  import type { Failure } from './words';

  interface Props {
    kind: 'audio' | 'video';
    /** An address, or a video's segments. */
    source: string | StoredStream;
    position: Position;
    onwaiting(isWaiting: boolean): void;
    onfailure(failure: Failure): void;
  }

  const { kind, source, position, onwaiting, onfailure }: Props = $props();
  let lacksPictures = $state(false);

  async function attach(
    media: HTMLMediaElement,
    stream: StoredStream,
    start: number,
    over: AbortSignal,
  ): Promise<void> {
    const feeds = await stream.feeds(over);
    if (feeds) return attachFeeds(media, { load: stream.load, feeds }, start, onfailure, over);
    const { attachStream } = await import('./attach-stream');
    if (!over.aborted) over.addEventListener('abort', attachStream(media, stream, start, onfailure));
  }

  function play(media: HTMLMediaElement): () => void {
    const over = new AbortController();
    const { signal } = over;
    const on = (events: string[], listener: () => void): void =>
      events.forEach((event) => media.addEventListener(event, listener, { signal }));
    on(['timeupdate', 'seeking'], () => position.note(media));
    on(['loadstart', 'waiting', 'seeking', 'seeked', 'canplay', 'playing', 'ended'], () =>
      onwaiting(media.readyState < media.HAVE_FUTURE_DATA && !media.ended),
    );
    on(['loadeddata'], () => (lacksPictures = media instanceof HTMLVideoElement && !media.videoWidth));
    on(['error'], () =>
      onfailure(media.error?.code === MediaError.MEDIA_ERR_NETWORK ? 'unreadable' : 'format'),
    );

    const [given, start] = [source, position.seconds()];
    if (typeof given === 'string') media.src = start ? `${given}#t=${start.toFixed(3)}` : given;
    else attach(media, given, start, signal).catch(() => signal.aborted || onfailure('unreadable'));
    return () => {
      position.note(media);
      over.abort();
      // An element that has left the page would go on reading.
      media.removeAttribute('src');
      media.load();
    };
  }
</script>

<svelte:element
  this={kind}
  class={{ sound: lacksPictures }}
  controls
  controlslist="nodownload"
  autoplay
  playsinline
  {@attach (media: HTMLMediaElement) => untrack(() => play(media))}
/>
{#if lacksPictures}<p class="hint">
    It has no pictures that this browser can show, so only its sound plays.
  </p>{/if}

<style>
  audio,
  video {
    display: block;
    width: 100%;
  }

  video:not(.sound) {
    max-height: 65dvh;
    aspect-ratio: 16 / 9;
    border-radius: 6px;
    background: black;
  }

  .sound {
    height: 3.5rem;
  }
</style>
