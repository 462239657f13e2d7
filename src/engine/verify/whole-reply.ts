import { changed, isWhole, type Download } from '../../model/download';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Context } from '../context';
import type { Chunk, Reply, Write } from '../ports';
import { finalize } from './finalize';
import { PrefixHash } from './hashing';
import { ingest } from './ingest';
import { StoredDownload, type ChunkStore } from './stored-download';

/**
 * Takes a small reply through every check into memory, and returns the finished download with its chunks. One
 * commit can then put it in an older version's place, which so survives any failure of the new one.
 */
export async function completedFrom(context: Context, fresh: Download, reply: Reply): Promise<Write> {
  const chunks = new Map<number, Chunk>();
  const stored = new StoredDownload(fresh, inMemory(chunks), context.clock, () => undefined);
  const { signal } = new AbortController();
  await ingest(context, stored, { source: 0, reply });
  const hash = new PrefixHash(context, stored);
  while (hash.behind > 0) await hash.advance(signal);
  const digests = await hash.digests();
  const outcome = digests && (await finalize(context, stored, digests, signal));
  const download = changed(stored.download, outcome ?? {});
  if (!isWhole(download))
    throw new ProblemError(download.status.problem ?? { kind: 'odd-reply', host: hostOf(fresh.url) }, true);
  return { download, put: [...chunks.values()] };
}

function inMemory(chunks: Map<number, Chunk>): ChunkStore {
  return {
    async commit({ writes = [] }) {
      for (const { drop = [], put = [] } of writes) {
        for (const start of drop) chunks.delete(start);
        for (const chunk of put) chunks.set(chunk.start, chunk);
      }
    },
    chunks: async (_download, range) =>
      [...chunks.values()]
        .map(({ start, bytes, source }) => ({ start, end: start + bytes.length, source }))
        .filter(({ start, end }) => start < range.end && end > range.start)
        .sort((a, b) => a.start - b.start),
    readChunk: async (_download, start) => chunks.get(start)?.bytes,
  };
}
