import { joinBytes, type Bytes } from '../../src/lib/bytes';
import { watched, type Content, type Watch } from '../../src/lib/content';
import {
  isFailure,
  type FileState,
  type Folder,
  type FolderFailure,
  type OpenFile,
} from '../../src/storage/folder';

export type Step = 'read' | 'list' | 'makeFolder' | 'create' | 'commit' | 'remove';
type Failure = FolderFailure['failure'];

const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

/** A folder in memory. As in a browser, a new file is there, empty, before its bytes are committed. */
export class MemoryFolder implements Folder {
  readonly files = new Map<string, { bytes: Bytes; lastModified: number }>();
  readonly folders = new Set(['']);
  /** Runs before each step. It may name a failure, or stand for a crash by never settling. */
  before: (step: Step, path: string) => Failure | void | Promise<Failure | void> = () => {};
  /** Hears of each file that the app replaces or deletes. */
  onDestroy: (path: string, bytes: Bytes, replacement?: Bytes) => void = () => {};
  private time = 0;

  constructor(
    readonly name: string,
    readonly id = name,
  ) {}

  /** Creates or edits a file as the user would. */
  put(path: string, bytes: Bytes | string): void {
    for (let parent = parentOf(path); parent; parent = parentOf(parent)) this.folders.add(parent);
    this.files.set(path, {
      bytes: typeof bytes === 'string' ? new TextEncoder().encode(bytes) : bytes,
      lastModified: ++this.time,
    });
  }

  async stat(path: string): Promise<FileState | FolderFailure> {
    const file = await this.read(path);
    return isFailure(file) ? file : { size: file.size, lastModified: file.lastModified };
  }

  async read(path: string): Promise<OpenFile | FolderFailure> {
    const failed = await this.begin('read', path, this.folders);
    const file = this.files.get(path);
    if (failed || !file) return failed ?? { failure: 'absent', path };
    return new File([file.bytes], path, { lastModified: file.lastModified });
  }

  async list(path: string): ReturnType<Folder['list']> {
    const failed = await this.begin('list', path, this.files);
    if (failed || !this.folders.has(path)) return failed ?? { failure: 'absent', path };
    const inside = (paths: Iterable<string>, kind: 'file' | 'directory') =>
      [...paths]
        .filter((one) => one !== '' && parentOf(one) === path)
        .map((one) => ({ name: one.slice(one.lastIndexOf('/') + 1), kind }));
    return [...inside(this.files.keys(), 'file'), ...inside(this.folders, 'directory')];
  }

  async makeFolder(path: string): Promise<FolderFailure | undefined> {
    const failed = await this.begin('makeFolder', path, this.files);
    if (!failed) this.folders.add(path);
    return failed;
  }

  async write(path: string, content: Content, watch: Watch): Promise<FolderFailure | undefined> {
    const refused = await this.begin('create', path, this.folders);
    if (refused) return refused;
    const isNew = !this.files.has(path);
    if (isNew) this.put(path, '');
    const parts: Bytes[] = [];
    for await (const part of watched(content.read(), watch)) parts.push(part.slice());
    watch.signal.throwIfAborted();
    const failed = await this.begin('commit', path, this.folders);
    if (failed) return failed;
    const [earlier, bytes] = [this.files.get(path)?.bytes, joinBytes(parts)];
    if (earlier && (!isNew || earlier.length > 0)) this.onDestroy(path, earlier, bytes);
    this.put(path, bytes);
    return undefined;
  }

  async remove(path: string): Promise<FolderFailure | undefined> {
    const failed = await this.begin('remove', path);
    if (failed) return failed;
    const file = this.files.get(path);
    if (file) this.onDestroy(path, file.bytes);
    if (this.files.delete(path)) return undefined;
    if ([...this.files.keys(), ...this.folders].some((one) => parentOf(one) === path))
      return { failure: 'unknown', path, message: 'The folder is not empty' };
    return this.folders.delete(path) ? undefined : { failure: 'absent', path };
  }

  private async begin(
    step: Step,
    path: string,
    otherKind?: { has(path: string): boolean },
  ): Promise<FolderFailure | undefined> {
    const failure = await this.before(step, path);
    if (failure) return { failure, path };
    if (otherKind?.has(path) || this.files.has(parentOf(path))) return { failure: 'other-kind', path };
    return this.folders.has(parentOf(path)) ? undefined : { failure: 'absent', path };
  }
}
