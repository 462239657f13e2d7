import { safePath } from '../../../formats/files/paths';
import {
  isManifestName,
  parseManifest,
  type Manifest,
  type ManifestFile,
} from '../../../formats/web/site-manifest';
import { sha256Of } from '../../../lib/bytes';
import { MAX_PAGE_BYTES } from '../../../model/jobs/reap';
import { isFailure, orThrow, type Folder } from '../../../storage/folder';
import { hasChecksum } from '../../entries/hash';
import { applyEdits } from './byte-edits';

export async function manifestsIn(folder: Folder): Promise<Manifest[]> {
  const manifests: Manifest[] = [];
  for (const { name, kind } of orThrow(await folder.list('')))
    if (kind === 'file' && isManifestName(name))
      manifests.push(parseManifest(await orThrow(await folder.read(name)).text(), name));
  return manifests;
}

/** The server's bytes, from the file that an export wrote; undefined if that has been altered. */
async function originalOf(file: Blob, { size, sha256, undo = [] }: ManifestFile): Promise<Blob | undefined> {
  if (file.size !== undo.reduce((sum, [, length, text]) => sum + length - text.length, size))
    return undefined;
  if (size > MAX_PAGE_BYTES)
    return (await hasChecksum(file, { algorithm: 'sha256', hex: sha256 })) ? file : undefined;
  const { bytes } = applyEdits(new Uint8Array(await file.arrayBuffer()), undo);
  return (await sha256Of(bytes)) === sha256 ? new Blob([bytes]) : undefined;
}

/** Whether the file is still as the export wrote it. */
export async function isUnedited(file: Blob, record: ManifestFile): Promise<boolean> {
  if (!record.adjustedSha256) return (await originalOf(file, record)) !== undefined;
  return (await sha256Of(new Uint8Array(await file.arrayBuffer()))) === record.adjustedSha256;
}

/** The original, or else what may be its beginning. A file that cannot be read is fetched again. */
export async function remainsIn(folder: Folder, record: ManifestFile): Promise<Blob | undefined> {
  const file = await folder.read(safePath(record.path));
  if (isFailure(file)) return undefined;
  const original = await originalOf(file, record);
  if (original || record.undo?.length || record.adjustedSha256) return original;
  return file.size > 0 && file.size < record.size ? file : undefined;
}
