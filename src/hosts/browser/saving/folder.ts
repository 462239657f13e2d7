import QuickLRU from 'quick-lru';
import type { Folder, FolderFailure } from '../../../storage/folder';
import { failureOf, writeFile } from './file';

class RefusedName extends Error {}

/** The browser refuses a name with a TypeError, which elsewhere means a bug. */
const named = <Handle>(getting: Promise<Handle>): Promise<Handle> =>
  getting.catch((error: unknown) =>
    Promise.reject(error instanceof TypeError ? new RefusedName(error.message) : error),
  );

function split(path: string): [parent: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

/** A folder through File System Access. */
export class BrowserFolder implements Folder {
  readonly name: string;
  // Each handle costs a round trip to the browser. One stands for a path, so keeping it keeps nothing stale.
  private readonly folders = new QuickLRU<string, FileSystemDirectoryHandle>({ maxSize: 256 });
  private readonly files = new QuickLRU<string, FileSystemFileHandle>({ maxSize: 256 });

  constructor(
    readonly handle: FileSystemDirectoryHandle,
    readonly id: string,
  ) {
    this.name = handle.name;
  }

  stat(path: string): ReturnType<Folder['stat']> {
    return this.read(path);
  }

  async read(path: string): ReturnType<Folder['read']> {
    const kept = this.files.get(path);
    this.files.delete(path);
    try {
      return await (kept ?? (await this.file(path))).getFile();
    } catch (error) {
      return this.failure(error, path);
    }
  }

  async list(path: string): ReturnType<Folder['list']> {
    try {
      const items = [];
      for await (const handle of (await this.folder(path)).values()) {
        items.push({ name: handle.name, kind: handle.kind });
        if (handle.kind === 'file') this.files.set(path ? `${path}/${handle.name}` : handle.name, handle);
      }
      return items;
    } catch (error) {
      return this.explained(this.failure(error, path), 'absent');
    }
  }

  async makeFolder(path: string): Promise<FolderFailure | undefined> {
    const [above, name] = split(path);
    try {
      const parent = await this.folder(above);
      const made = await named(parent.getDirectoryHandle(name, { create: true }));
      // Without a UTF-8 locale, Chromium takes a name outside ASCII for that of the parent itself.
      if (/[^ -~]/.test(name) && (await made.isSameEntry(parent))) return { failure: 'refused-name', path };
      this.folders.set(path, made);
      return undefined;
    } catch (error) {
      return this.explained(this.failure(error, path), 'path-too-long');
    }
  }

  async write(...[path, content, watch]: Parameters<Folder['write']>): Promise<FolderFailure | undefined> {
    try {
      const file = await this.file(path, { create: true });
      await writeFile(file, content, watch);
      this.files.set(path, file);
      return undefined;
    } catch (error) {
      return this.explained(this.failure(error, path, watch.signal), 'path-too-long');
    }
  }

  async remove(path: string): Promise<FolderFailure | undefined> {
    const [above, name] = split(path);
    this.folders.delete(path);
    this.files.delete(path);
    try {
      await named((await this.folder(above)).removeEntry(name));
      return undefined;
    } catch (error) {
      return this.failure(error, path);
    }
  }

  private async folder(path: string): Promise<FileSystemDirectoryHandle> {
    if (path === '') return this.handle;
    const [above, name] = split(path);
    const handle =
      this.folders.get(path) ?? (await named((await this.folder(above)).getDirectoryHandle(name)));
    this.folders.set(path, handle);
    return handle;
  }

  private async file(path: string, options?: FileSystemGetFileOptions): Promise<FileSystemFileHandle> {
    const [above, name] = split(path);
    return named((await this.folder(above)).getFileHandle(name, options));
  }

  private failure(error: unknown, path: string, signal?: AbortSignal): FolderFailure {
    if (error instanceof RefusedName) return { failure: 'refused-name', path, message: error.message };
    return failureOf(error, path, signal);
  }

  /** The browser says "not found" also when the whole folder has gone, and on Windows when a path is too long. */
  private async explained(found: FolderFailure, otherwise: FolderFailure['failure']): Promise<FolderFailure> {
    if (found.failure !== 'absent') return found;
    const failure = await this.handle
      .keys()
      .next()
      .then(
        () => otherwise,
        () => 'folder-gone' as const,
      );
    return { ...found, failure };
  }
}
