import type { Reply } from '../../engine/ports';
import { kindOfType } from '../../formats/web/page-links';
import { MiB } from '../../lib/bytes';
import { holdsCopy, type ExportedFile } from '../../model/jobs/reap';
import type { Address } from '../../model/jobs/reap-address';
import type { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { SMALL_FILE_BYTES } from './read-reply';
import { politenessOf } from './links/robots-cache';
import { fileOf, keyFor } from './visit';

const SLICE = 4 * MiB;

/** Takes in a file of an earlier export, which the run is then compared with whether or not its bytes are at hand. */
export async function restoreFile(
  ports: ReapPorts,
  frontier: Frontier,
  exported: ExportedFile,
  content: Blob | undefined,
): Promise<void> {
  const { reap } = frontier;
  const { url, role, depth, name, size, sha256, type, charset, etag, lastModified } = exported;
  const facts = { name, size, sha256, type, charset, etag, lastModified, checked: reap.fast };
  const link = { url, depth, role: role === 'start' ? 'link' : role };
  const put = (changes: Partial<Address>, bytes?: Uint8Array<ArrayBuffer>): void => {
    const outcome = role === 'picked' ? undefined : 'unreached';
    const address = frontier.get(url) ?? { ...frontier.recordOf(link), outcome };
    frontier.put({ ...address, before: sha256, ...changes }, bytes);
  };
  const isSmall = size <= SMALL_FILE_BYTES || Boolean(kindOfType(type));
  if (!content || frontier.get(url)?.copy || (isSmall && content.size !== size)) return put({});
  if (isSmall) return put({ copy: facts }, new Uint8Array(await content.arrayBuffer()));

  const key = await keyFor(ports, url, (download) => holdsCopy(download, facts));
  const going = { address: frontier.recordOf(link), politeness: politenessOf(reap) };
  // Only the whole of a file can show that its beginning on the disk was sound.
  const checksum = { algorithm: 'sha256', hex: sha256, from: 'user' } as const;
  const file = { ...fileOf(reap, going, key, facts), name, checksum };
  await ports.engine.restore(file, replyFrom(exported, content));
  put({
    fetching: { download: key, checked: reap.fast },
    ...(content.size === size && { copy: { ...facts, download: key } }),
  });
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
