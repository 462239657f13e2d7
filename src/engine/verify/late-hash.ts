import type { Context } from '../context';
import { PrefixHash } from './hashing';
import { ChunkLost, type StoredDownload } from './stored-download';

const RETRY_MS = 30_000;

/** Works out the SHA-256 of a file that came in faster than it could be hashed. */
export async function finishHash(
  context: Context,
  stored: StoredDownload,
  signal: AbortSignal,
): Promise<void> {
  const hash = new PrefixHash(context, stored);
  let sha256: string | undefined;
  try {
    try {
      while (hash.behind > 0) {
        await hash.advance(signal);
        await stored.update({});
        if (signal.aborted) return;
      }
      sha256 = (await hash.digests())?.sha256;
    } catch (error) {
      if (!(error instanceof ChunkLost)) throw error;
    }
    await stored.exclusive((commit) => {
      const { keptForHash } = stored.download;
      const state = sha256 || keptForHash ? stored.download.state : 'queued';
      return commit(
        { state, sha256, hashing: undefined, keptForHash: false, retryAt: undefined },
        { clear: keptForHash },
      );
    });
  } catch {
    stored.note({ retryAt: context.clock.now() + RETRY_MS });
  }
}
