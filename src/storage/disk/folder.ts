import { existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync, unlinkSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { watched, type Content } from '../../lib/content';
import { isFailure, type FileState, type Folder, type FolderFailure } from '../folder';
import { fileBlob, sync, writeAt } from './file-io';
import { SMALL_FILE } from './part';
import { codeOf, OWN_NAME } from './places';
import { writeWhole } from './temporary';

/** Content that is a file on this disk already, and only needs its name. */
export interface Movable extends Content {
  moveTo(path: string): Promise<void>;
}

/** Content whose file takes the server's date, or the date and executable bit that an archive gives it. */
export interface Dated extends Content {
  modified?: Date;
  executable?: boolean;
}

export interface DiskFolder extends Folder {
  readonly root: string;
  /** `changed` moves with every change to the file, and no program can set it. */
  stat(path: string): Promise<(FileState & { changed: number }) | FolderFailure>;
}

const FAILURES: Record<string, FolderFailure['failure']> = {
  ENOENT: 'absent',
  ENOTDIR: 'other-kind',
  EISDIR: 'other-kind',
  ELOOP: 'other-kind',
  EINVAL: 'refused-name',
  EILSEQ: 'refused-name',
  ENAMETOOLONG: 'path-too-long',
  EACCES: 'not-allowed',
  EPERM: 'not-allowed',
  ENOSPC: 'disk-full',
  EDQUOT: 'disk-full',
  EROFS: 'locked',
  EBUSY: 'locked',
};

export function failureOf(error: unknown, path: string): FolderFailure {
  const code = codeOf(error);
  if (typeof code !== 'string' || !(error as NodeJS.ErrnoException).syscall) throw error;
  return { failure: FAILURES[code] ?? 'unknown', path, message: (error as Error).message };
}

/** The folder `root`. A symbolic link inside it is neither a file nor a folder, so no path leads out. */
export function diskFolder(root: string): DiskFolder {
  const look = (place: string): Stats | undefined => lstatSync(place, { throwIfNoEntry: false });
  const absent = (path: string): FolderFailure => ({
    failure: existsSync(root) ? 'absent' : 'folder-gone',
    path,
  });

  async function at<Result>(
    path: string,
    work: (place: string) => Result | FolderFailure | Promise<Result>,
  ): Promise<Result | FolderFailure> {
    const names = path === '' ? [] : path.split('/');
    if (names.some((name) => /^\.{0,2}$|[\\\0]/.test(name) || OWN_NAME.test(name)))
      return { failure: 'refused-name', path };
    try {
      for (let depth = 1; depth < names.length; depth++) {
        const above = look(join(root, ...names.slice(0, depth)));
        if (!above?.isDirectory()) return above ? { failure: 'other-kind', path } : absent(path);
      }
      return await work(join(root, path));
    } catch (error) {
      const failure = failureOf(error, path);
      return failure.failure === 'absent' ? absent(path) : failure;
    }
  }

  const stat: DiskFolder['stat'] = (path) =>
    at(path, (place) => {
      const found = look(place);
      if (!found?.isFile()) return found ? { failure: 'other-kind', path } : absent(path);
      return { size: found.size, lastModified: Math.floor(found.mtimeMs), changed: found.ctimeMs };
    });

  return {
    root,
    // Its record is kept inside it, and so holds wherever it is moved.
    id: '.',
    name: basename(root),
    stat,
    async read(path) {
      const state = await stat(path);
      return isFailure(state) ? state : Object.assign(fileBlob(join(root, path), state.size), state);
    },
    list: (path) =>
      at(path, (place) => {
        if (look(place)?.isSymbolicLink()) return { failure: 'other-kind', path };
        return readdirSync(place, { withFileTypes: true })
          .filter(({ name }) => !OWN_NAME.test(name))
          .map((entry) => ({
            name: entry.name,
            kind: entry.isDirectory() ? ('directory' as const) : ('file' as const),
          }));
      }),
    makeFolder: (path) =>
      at<undefined>(path, (place) => {
        const found = look(place);
        if (found && !found.isDirectory()) return { failure: 'other-kind', path };
        if (!found) mkdirSync(place, { recursive: true });
      }),
    write: (path, content: Dated | Movable, watch) =>
      at<undefined>(path, async (place) => {
        if ('moveTo' in content) return void (await content.moveTo(place));
        await writeWhole(
          place,
          async (fd) => {
            let size = 0;
            for await (const bytes of watched(content.read(), watch)) {
              await writeAt(fd, bytes, size);
              size += bytes.length;
            }
            if (size > SMALL_FILE) await sync(fd);
          },
          content.modified,
          content.executable,
        );
      }),
    remove: (path) =>
      at<undefined>(path, (place) => void (look(place)?.isDirectory() ? rmdirSync : unlinkSync)(place)),
  };
}
