import Hls, { LoadStats, type Loader, type LoaderCallbacks, type LoaderContext } from 'hls.js';
import type { StoredStream } from '../../app/interface/playing';
import type { Failure } from './words';

/** Nothing is fetched from here: the loader answers every address. */
const BASE = 'stored://video/';

/** Plays the stream in the element from `startPosition`. Returns what ends that. */
export function attachStream(
  media: HTMLMediaElement,
  stream: StoredStream,
  startPosition: number,
  fail: (failure: Failure) => void,
): () => void {
  const hls = new Hls({
    loader: loaderOf(stream),
    startPosition,
    // The page's policy allows no worker that is made from a string.
    enableWorker: false,
    backBufferLength: 30,
  });
  hls.on(Hls.Events.ERROR, (_, { fatal, type }) => {
    if (fatal) fail(type === Hls.ErrorTypes.NETWORK_ERROR ? 'unreadable' : 'format');
  });
  if (Hls.isSupported()) {
    hls.loadSource(BASE + stream.index);
    hls.attachMedia(media);
  } else fail('format');
  return () => hls.destroy();
}

/** It has no timeout, since a segment comes when the download gets it. */
function loaderOf(stream: StoredStream): new () => Loader<LoaderContext> {
  return class {
    context: LoaderContext | null = null;
    stats = new LoadStats();
    private readonly over = new AbortController();
    private callbacks?: LoaderCallbacks<LoaderContext>;

    load(context: LoaderContext, _: unknown, callbacks: LoaderCallbacks<LoaderContext>): void {
      const { stats } = this;
      const { url, responseType } = context;
      [this.context, this.callbacks] = [context, callbacks];
      stats.loading.start = performance.now();
      stream.load(url.slice(BASE.length), this.over.signal).then(
        (bytes) => {
          stats.loading.first = stats.loading.end = performance.now();
          stats.loaded = stats.total = bytes.length;
          const data =
            responseType === 'arraybuffer' ? bytes.slice().buffer : new TextDecoder().decode(bytes);
          this.settle()?.onSuccess({ url, data, code: 200 }, stats, context, null);
        },
        (error: unknown) => this.settle()?.onError({ code: 500, text: String(error) }, context, null, stats),
      );
    }

    abort(): void {
      const callbacks = this.settle();
      this.over.abort();
      if (!callbacks || !this.context) return;
      this.stats.aborted = true;
      callbacks.onAbort?.(this.stats, this.context, null);
    }

    destroy(): void {
      this.settle();
      this.over.abort();
    }

    /** Gives the callbacks once. */
    private settle(): LoaderCallbacks<LoaderContext> | undefined {
      const { callbacks } = this;
      this.callbacks = undefined;
      return callbacks;
    }
  };
}
