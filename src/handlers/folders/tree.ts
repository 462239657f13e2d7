import { checkCount } from '../../formats/lists/link-set';
import { percentDecoded } from '../../formats/links/percent';
import type { Collection, ListedFile } from '../../model/jobs/listing';
import { problemOf } from '../../model/problem';
import { lastSegment } from '../url-path';

export interface FolderItem {
  name: string;
  /** A file's link, or what `open` takes for a folder. */
  url: string;
  isFolder: boolean;
  size?: number;
  /** Why it cannot be had. */
  leftOut?: string;
  /** It may be a further page of the folder that lists it. */
  mayContinue?: boolean;
}

/** Stands for the entries that a listing did not get to. */
export const UNLISTED_REST: FolderItem = {
  name: '…',
  url: '',
  isFolder: false,
  leftOut: 'the list of this folder breaks off',
  mayContinue: true,
};

export type Tree = Required<Pick<Collection, 'files' | 'leftOut'>>;

/** Some servers show a link to a parent as a folder, which never ends. */
const MAX_DEPTH = 32;
/** The root of a mirror has far more folders than anyone will wait for. */
const WEB_LIMITS = { mostFolders: 1000, atOnce: 4 };
const CLOSED = ['forbidden', 'not-found', 'login-needed'];
const FAILING = 'the server has trouble with this folder; try again later';

/** Walks down from a folder's entries, level by level. `open` gives undefined for a folder that has no list. */
export async function walkTree(
  top: FolderItem[],
  open: (url: string) => Promise<FolderItem[] | undefined>,
  { mostFolders, atOnce } = WEB_LIMITS,
): Promise<Tree> {
  const files: ListedFile[] = [];
  const leftOut: Tree['leftOut'] = [];
  const folders: { url: string; path: string }[] = [];

  function take(parent: string, entries: FolderItem[]): void {
    for (const { name, url, isFolder, size, leftOut: reason, mayContinue } of entries) {
      const path = parent + name.replaceAll('/', '_');
      if (reason) leftOut.push({ path, reason, ...(mayContinue && { mayHide: parent }) });
      else if (!isFolder) files.push({ url, path, size });
      else if (path.split('/').length > MAX_DEPTH) leftOut.push({ path, reason: 'nested too deep' });
      else if (folders.length === mostFolders)
        leftOut.push({ path, reason: 'too many folders; paste its own link' });
      else folders.push({ url, path: `${path}/` });
    }
    checkCount(files.length + folders.length);
  }

  let fault: unknown;
  take('', top);
  for (let done = 0; done < folders.length;) {
    const batch = folders.slice(done, done + atOnce);
    const listings = await Promise.all(batch.map(({ url }) => open(url).catch(unlessClosed)));
    for (const [index, { path }] of batch.entries()) {
      const entries = listings[index];
      if (Array.isArray(entries)) take(path, entries);
      else if (entries) leftOut.push({ path, reason: FAILING, mayPass: true });
      else leftOut.push({ path, reason: 'the server does not open this folder' });
      if (entries && 'fault' in entries) fault ??= entries.fault;
    }
    done += batch.length;
  }
  if (fault && files.length === 0) throw fault;
  return { files, leftOut };
}

/** A fault of one folder does not cost the others. */
function unlessClosed(error: unknown): { fault: unknown } | undefined {
  const { kind } = problemOf(error);
  if (kind === 'server-error') return { fault: error };
  if (!CLOSED.includes(kind)) throw error;
}

export function folderName(link: string): string {
  const { pathname, hostname } = new URL(link);
  return percentDecoded(lastSegment(pathname)) || hostname;
}

/** The name of what `link` names, if that lies directly in `folder`. Servers differ in what they escape. */
export function childName(folder: string, link: string): string | undefined {
  const segments = (url: string): string[] =>
    new URL(url).pathname.split('/').filter(Boolean).map(percentDecoded);
  const [above, own] = [segments(folder), segments(link)];
  const isChild = own.length === above.length + 1 && above.every((name, index) => name === own[index]);
  return isChild ? own.at(-1) : undefined;
}
