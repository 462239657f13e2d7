import type { Reply } from '../engine/ports';
import { kindOfType } from '../formats/page-links';
import { MiB } from '../model/bytes';
import { isFreed, isWhole } from '../model/download';
import type { Address, ExportedFile } from '../model/reap';
import { SMALL_FILE_BYTES } from './answer';
import type { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { mannersOf } from './robots-desk';
import { fileOf } from './visit';

const SLICE = 4 * MiB;

/** Stores a file of an earlier export as the reply that it once was, and puts its address in the frontier. */
export async function restoreFile(
  { engine, clock }: ReapPorts,
  frontier: Frontier,
  exported: ExportedFile,
  content: Blob | undefined,
): Promise<void> {
  const { reap } = frontier;
  const { url, role, depth, size, sha256, type } = exported;
  const address: Address = { reap: reap.id, url, role, depth };
  const stored = await engine.copyOf(url);
  const isHeld = stored && !isFreed(stored) && (isWhole(stored) || stored.listed);
  const isSmall = size <= SMALL_FILE_BYTES || Boolean(kindOfType(type));
  const usable = isSmall && content?.size !== size ? undefined : content;
  if (usable && !isHeld) {
    const file = {
      ...fileOf(reap, { address, politeness: mannersOf(reap) }, clock.now()),
      name: exported.name,
      addedAt: 0,
    };
    // Only the whole of a file can show that its beginning on the disk was sound.
    const checksum = { algorithm: 'sha256', hex: sha256, from: 'user' } as const;
    if (isSmall) await engine.keep(file, replyFrom(exported, usable));
    else await engine.restore({ ...file, checksum }, replyFrom(exported, usable));
  }
  await frontier.commit({ settled: { ...address, kept: Boolean(usable ?? isHeld) }, found: [] });
}

function replyFrom({ url, size, type, charset, etag, lastModified }: ExportedFile, content: Blob): Reply {
  const headers: Record<string, string | undefined> = {
    'content-length': String(size),
    'content-type': type && (charset ? `${type}; charset=${charset}` : type),
    'last-modified': lastModified,
    etag,
  };
  let offset = 0;
  return {
    url,
    status: 200,
    route: 'relay',
    showsAllHeaders: true,
    header: (name) => headers[name],
    read: async () =>
      offset < content.size
        ? new Uint8Array(await content.slice(offset, (offset += SLICE)).arrayBuffer())
        : undefined,
  };
}
