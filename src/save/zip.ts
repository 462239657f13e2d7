import { ZipWriter } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { joinBytes, MiB, type Bytes } from '../model/bytes';
import { handToBrowser, type Destination } from './destination';
import { watched, type Entries, type Watch } from './entry';
import { DistinctPaths } from './paths';
import { writeFile } from './write-file';

/** Each write to a file is a round trip to the browser, and a ZIP of small files is made of tiny pieces. */
const LEAST_WRITE = MiB;

/** Streams the entries into one uncompressed ZIP, under safe and distinct paths, as ZIP64 where it must be. */
export async function saveZip(
  destination: Destination,
  name: string,
  entries: Entries,
  watch: Watch,
): Promise<void> {
  const bytes = zipBytes(entries, watch);
  if (destination !== 'browser') return writeFile(destination, bytes);
  let failure: unknown;
  const stream = streamOf(bytes, (error) => (failure = error));
  // The browser keeps a large Blob on disk. It reports a failed stream as a network error, which hides the cause.
  const blob = await new Response(stream).blob().catch((error: unknown) => Promise.reject(failure ?? error));
  handToBrowser(blob, name);
}

async function* zipBytes(entries: Entries, watch: Watch): AsyncGenerator<Bytes> {
  let pipe!: TransformStreamDefaultController<Bytes>;
  const { readable, writable } = new TransformStream<Bytes, Bytes>({ start: (made) => void (pipe = made) });
  writeZip(entries, writable, watch).catch((error: unknown) => pipe.error(error));
  const reader = readable.getReader();
  try {
    const parts: Bytes[] = [];
    let held = 0;
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      parts.push(next.value);
      held += next.value.length;
      if (held < LEAST_WRITE) continue;
      held = 0;
      yield joinBytes(parts.splice(0));
    }
    yield joinBytes(parts);
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

async function writeZip(entries: Entries, writable: WritableStream<Bytes>, watch: Watch): Promise<void> {
  const zip = new ZipWriter(writable, { level: 0, useWebWorkers: false, extendedTimestamp: false });
  const paths = new DistinctPaths();
  for await (const entry of entries) {
    watch.signal.throwIfAborted();
    // With the size, the library knows which entries need ZIP64 fields.
    const source = { readable: streamOf(watched(entry.read(), watch)), size: entry.size };
    await zip.add(paths.claim(entry.path), source);
  }
  await zip.close();
}

/** Chromium has no `ReadableStream.from`. */
function streamOf(
  source: AsyncGenerator<Bytes>,
  onFailure?: (error: unknown) => void,
): ReadableStream<Bytes> {
  return new ReadableStream({
    async pull(stream) {
      const next = await source.next().catch((error: unknown) => {
        onFailure?.(error);
        throw error;
      });
      if (next.done) stream.close();
      else stream.enqueue(next.value);
    },
    cancel: async () => void (await source.return(undefined)),
  });
}
