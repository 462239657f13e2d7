import { joinBytes, MiB, type Bytes } from '../model/bytes';
import { storedBytes, type Download } from '../model/download';
import { releaseChunkBlobsSoon } from '../store/chunk-blob';
import { checkedBytes } from '../store/chunk-check';
import { readChunks, type Reader } from '../store/reads';
import type { ChunkRecord } from '../store/schema';
import { DamagedError, type Entry, type RowFile } from './entry';

/** A slow link leaves many small chunks. Each read and write has a fixed cost, so they are handled in runs. */
const RUN_BYTES = 4 * MiB;
const RUN_CHUNKS = 64;
/** How many runs are read and checked while an earlier one is written. */
const READ_AHEAD = 2;

/** A download's first `size` bytes. Reading throws a `DamagedError` at a chunk that fails its check. */
export function storedEntry(
  database: Reader,
  download: Download,
  path = download.name,
  size = lengthOf(download),
): Entry & { size: number } {
  return {
    path,
    size,
    async *read() {
      for await (const { parts, blob } of checkedRuns(database, download, size))
        yield joinBytes(parts).subarray(0, blob.size);
    },
    async *blobs() {
      for await (const { blob } of checkedRuns(database, download, size)) yield blob;
    },
  };
}

/** The whole download, which counts as saved for that row once it is written. */
export function entryOf(database: Reader, file: RowFile): Entry {
  return { ...storedEntry(database, file.download, file.path), holds: [file] };
}

function lengthOf(download: Download): number {
  return download.total ?? storedBytes(download);
}

/** The Blob of a file's last run may end before its parts do. */
interface CheckedRun {
  parts: Bytes[];
  blob: Blob;
}

async function* checkedRuns(database: Reader, download: Download, size: number): AsyncGenerator<CheckedRun> {
  const { url, generation } = download;
  const runs = runsOf(await readChunks(database, download, { start: 0, end: size }));
  const checks = runs.slice(0, READ_AHEAD).map(checkedRun);
  let offset = 0;
  for (const [index, run] of runs.entries()) {
    const checked = await checks.shift();
    if (!checked) break;
    const ahead = runs[index + READ_AHEAD];
    if (ahead) checks.push(checkedRun(ahead));
    const length = Math.min(checked.blob.size, size - offset);
    offset += length;
    if (length) yield { parts: checked.parts, blob: checked.blob.slice(0, length) };
    if (checked.parts.length < run.length) break;
  }
  if (offset < size) throw new DamagedError({ url, generation, offset });
  releaseChunkBlobsSoon();
}

/** The chunks up to the first gap, in runs of about `RUN_BYTES`. */
function runsOf(chunks: ChunkRecord[]): ChunkRecord[][] {
  const runs: ChunkRecord[][] = [];
  let offset = 0;
  for (const chunk of chunks) {
    if (chunk.start !== offset) break;
    offset += chunk.blob.size;
    const run = runs.at(-1);
    if (run?.[0] && run.length < RUN_CHUNKS && offset - run[0].start <= RUN_BYTES) run.push(chunk);
    else runs.push([chunk]);
  }
  return runs;
}

/** The run's leading chunks, as far as they pass their checks. */
async function checkedRun(run: ChunkRecord[]): Promise<CheckedRun> {
  const results = await Promise.all(run.map((chunk) => checkedBytes(chunk)));
  const chunks = results.includes(undefined) ? results.indexOf(undefined) : run.length;
  const blob = new Blob(run.slice(0, chunks).map(({ blob }) => blob));
  return { parts: results.slice(0, chunks) as Bytes[], blob };
}
