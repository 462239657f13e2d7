import { ZipWriter } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { joinBytes, MiB, type Bytes } from '../lib/bytes';
import { streamOf } from '../lib/content';
import type { Entries, Entry, RowFile } from '../jobs/entries/entry';
import { DistinctPaths } from '../formats/files/paths';

/** Each write to a file is a round trip to the browser, and a ZIP of small files is made of tiny parts. */
const LEAST_WRITE = MiB;
/** A read from storage is mostly waiting, so small files are read before their turn. */
const AHEAD = { files: 16, bytesEach: MiB / 2 };

/** The entries as one: an uncompressed ZIP, with safe and distinct paths, as ZIP64 where it must be. */
export function zipEntry(path: string, entries: Entries): Entry {
  const holds: RowFile[] = [];

  async function writeZip(writable: WritableStream<Bytes>): Promise<void> {
    const zip = new ZipWriter(writable, { level: 0, useWebWorkers: false, extendedTimestamp: false });
    const paths = new DistinctPaths();
    for await (const entry of withSmallOnesRead(entries)) {
      // With the size, the library knows which entries need ZIP64 fields.
      const source = { readable: streamOf(entry.read()), size: entry.size };
      const inside = paths.claim(entry.path);
      await zip.add(inside, source);
      for (const file of entry.holds ?? []) holds.push({ ...file, path: inside, zipped: true });
    }
    await zip.close();
  }

  async function* read(): AsyncGenerator<Bytes> {
    let pipe!: TransformStreamDefaultController<Bytes>;
    const { readable, writable } = new TransformStream<Bytes, Bytes>({ start: (made) => void (pipe = made) });
    writeZip(writable).catch((error: unknown) => pipe.error(error));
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

  return { path, holds, read };
}

/** The entries in order, each small one already being read. Its failure is thrown by its own `read`. */
async function* withSmallOnesRead(entries: Entries): AsyncGenerator<Entry> {
  const ahead: Entry[] = [];
  for await (const entry of entries) {
    ahead.push((entry.size ?? Infinity) <= AHEAD.bytesEach ? beingRead(entry) : entry);
    if (ahead.length > AHEAD.files) yield ahead.shift()!;
  }
  yield* ahead;
}

function beingRead(entry: Entry): Entry {
  const reading = (async () => {
    const parts: Bytes[] = [];
    for await (const part of entry.read()) parts.push(part);
    return parts;
  })();
  reading.catch(() => undefined);
  return {
    ...entry,
    async *read() {
      yield* await reading;
    },
  };
}
