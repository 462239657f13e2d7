import { closeSync, constants, fdatasync, openSync, read, readSync, write } from 'node:fs';
import { promisify } from 'node:util';
import { KiB, type Bytes } from '../../lib/bytes';
import { NO_LINK } from './places';

/** For less than this, handing the work to another thread costs more than doing it. */
const READ_AT_ONCE = 256 * KiB;

const [readAsync, writeAsync] = [promisify(read), promisify(write)];

export const sync: (fd: number) => Promise<void> = promisify(fdatasync);

export async function writeAt(fd: number, bytes: Bytes, position: number): Promise<void> {
  for (let done = 0; done < bytes.length;)
    done += (await writeAsync(fd, bytes, done, bytes.length - done, position + done)).bytesWritten;
}

/** Fills `into`, or as much of it as the file has. */
export async function readAt(fd: number, into: Bytes, position: number): Promise<Bytes> {
  let done = 0;
  for (let count = -1; count !== 0 && done < into.length; done += count) {
    const asked = [fd, into, done, into.length - done, position + done] as const;
    count = into.length < READ_AT_ONCE ? readSync(...asked) : (await readAsync(...asked)).bytesRead;
  }
  return into.subarray(0, done);
}

export async function withFile<Result>(path: string, work: (fd: number) => Promise<Result>): Promise<Result> {
  const fd = openSync(path, constants.O_RDONLY | NO_LINK);
  try {
    return await work(fd);
  } finally {
    closeSync(fd);
  }
}

/** A stretch of a file, read when it is asked for. Node's own `openAsBlob` gives wrong sizes from 4 GiB on. */
export function fileBlob(path: string, size: number, offset = 0): Blob {
  const bytes = (): Promise<Bytes> => withFile(path, (fd) => readAt(fd, new Uint8Array(size), offset));
  const within = (at: number): number => (at < 0 ? Math.max(0, size + at) : Math.min(size, at));
  const slice = (start = 0, end = size): Blob =>
    fileBlob(path, Math.max(0, within(end) - within(start)), offset + within(start));
  return {
    size,
    type: '',
    bytes,
    slice,
    arrayBuffer: () =>
      bytes().then(({ buffer, length }) => (length < size ? buffer.slice(0, length) : buffer)),
    text: async () => new TextDecoder().decode(await bytes()),
    stream() {
      let at = 0;
      return new ReadableStream<Bytes>({
        async pull(stream) {
          if (at >= size) stream.close();
          else stream.enqueue(new Uint8Array(await slice(at, (at += READ_AT_ONCE)).arrayBuffer()));
        },
      });
    },
  };
}
