import { sha256Of } from '../../../lib/bytes';
import { MAX_PAGE_BYTES } from '../../../model/jobs/reap';
import { applyEdits } from './byte-edits';
import {
  isManifestName,
  parseManifest,
  type Manifest,
  type ManifestFile,
} from '../../../formats/web/site-manifest';
import { fileInFolder } from '../../../save/folder';
import { isInFolder } from '../../../save/in-folder';

export async function manifestsIn(root: FileSystemDirectoryHandle): Promise<Manifest[]> {
  const manifests: Manifest[] = [];
  for await (const handle of root.values())
    if (handle.kind === 'file' && isManifestName(handle.name))
      manifests.push(parseManifest(await (await handle.getFile()).text(), handle.name));
  return manifests;
}

/** The server's bytes, from the file that an export wrote; undefined if that is missing or has been altered. */
async function originalIn(root: FileSystemDirectoryHandle, record: ManifestFile): Promise<Blob | undefined> {
  const { url, path, size, sha256, undo = [] } = record;
  const file = await fileInFolder(root, path);
  if (!file) return undefined;
  if (size > MAX_PAGE_BYTES) {
    const checksum = { algorithm: 'sha256', hex: sha256, from: 'user' } as const;
    return (await isInFolder(root, path, { url, size, checksum })) ? file : undefined;
  }
  if (file.size !== undo.reduce((sum, [, length, text]) => sum + length - text.length, size))
    return undefined;
  const { bytes } = applyEdits(new Uint8Array(await file.arrayBuffer()), undo);
  const isSound = (await sha256Of(bytes)) === sha256;
  return isSound ? new Blob([bytes]) : undefined;
}

/** Whether the file is still as the export wrote it. */
export async function isUnedited(root: FileSystemDirectoryHandle, record: ManifestFile): Promise<boolean> {
  if (!record.adjustedSha256) return (await originalIn(root, record)) !== undefined;
  const file = await fileInFolder(root, record.path);
  return (
    file !== undefined && (await sha256Of(new Uint8Array(await file.arrayBuffer()))) === record.adjustedSha256
  );
}

/** The original, or else what may be its beginning. */
export async function remainsIn(
  root: FileSystemDirectoryHandle,
  record: ManifestFile,
): Promise<Blob | undefined> {
  const original = await originalIn(root, record);
  if (original || record.undo?.length || record.adjustedSha256) return original;
  const file = await fileInFolder(root, record.path);
  return file && file.size > 0 && file.size < record.size ? file : undefined;
}
