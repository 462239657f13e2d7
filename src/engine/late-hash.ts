import type { Context } from './context';
import { PrefixHash } from './hashing';
import { ChunkLost, type Vault } from './vault';

const RETRY_MS = 30_000;

/** Works out the SHA-256 of a file that came in faster than it could be hashed. */
export async function finishHash(context: Context, vault: Vault, signal: AbortSignal): Promise<void> {
  const hash = new PrefixHash(context, vault);
  let sha256: string | undefined;
  try {
    try {
      while (hash.behind > 0) {
        await hash.advance(signal);
        await vault.update({});
        if (signal.aborted) return;
      }
      sha256 = (await hash.digests())?.sha256;
    } catch (error) {
      if (!(error instanceof ChunkLost)) throw error;
    }
    await vault.exclusive((commit) => {
      const { keptForHash } = vault.download;
      const state = sha256 || keptForHash ? vault.download.state : 'queued';
      return commit(
        { state, sha256, hashing: undefined, keptForHash: false, retryAt: undefined },
        { clear: keptForHash },
      );
    });
  } catch {
    vault.note({ retryAt: context.clock.now() + RETRY_MS });
  }
}
