import type { Destinations } from '../../../src/save/destinations';
import type { Folder } from '../../../src/storage/folder';
import type { Written } from '../../../src/storage/written';
import { MemoryFolder } from '../memory-folder';
import type { Random } from '../random';

const EDIT = 'Edited by the user';

export const isEdited = (bytes: Uint8Array): boolean =>
  Buffer.from(bytes.subarray(0, EDIT.length)).toString() === EDIT;

/** The user's disk, and what they do in its pickers. */
export class UserFiles {
  readonly folders = ['Work', 'Archive'].map((name) => new MemoryFolder(name));
  /** Where picked files go. */
  readonly picked = new MemoryFolder('Picked');
  readonly all = [...this.folders, this.picked];
  /** The text of the last export. */
  exported = '';
  private readonly remembered = new Map<string, { folder: MemoryFolder; shared?: boolean }>();

  constructor(private readonly random: Random) {}

  /** Edits some file, half of the time without changing its length, and gives its place. */
  edit(): string | undefined {
    const files = this.all.flatMap((folder) =>
      [...folder.files].map(([path, { bytes }]) => ({ folder, path, bytes })),
    );
    const saved = files.filter(({ path, bytes }) => bytes.length > EDIT.length && !path.endsWith('.json'));
    if (saved.length === 0) return undefined;
    const { folder, path, bytes } = this.random.pick(saved);
    folder.put(path, EDIT.padEnd(this.random.pick([0, bytes.length])));
    return `${folder.name}/${path}`;
  }

  /** For one run of the page. `pause` comes before each step, and never ends once that run is over. */
  destinations(written: Written, pause: () => Promise<void>): Destinations {
    const opened = (folder: MemoryFolder): Folder =>
      Object.assign(Object.create(folder), { before: pause, put: folder.put.bind(folder) });
    return {
      written,
      downloads: {
        confirms: false,
        write: async (entry) => {
          const parts = [];
          for await (const part of entry.read()) parts.push(Buffer.from(part));
          this.exported = Buffer.concat(parts).toString();
          return entry.path;
        },
      },
      canPickFile: () => true,
      canPickFolder: () => true,
      // The user takes the name that is offered, unless they know it as a file that they have worked on.
      pickFile: async (name) => {
        await pause();
        const earlier = this.picked.files.get(name)?.bytes;
        if (earlier && isEdited(earlier)) return undefined;
        this.picked.put(name, '');
        if (earlier) this.picked.onDestroy(name, earlier);
        const folder = opened(this.picked);
        return {
          name,
          stat: () => folder.stat(name),
          write: (content, watch) => folder.write(name, content, watch),
          remove: () => folder.remove(name),
        };
      },
      pickFolder: async () => (await pause(), opened(this.random.pick(this.folders))),
      remembered: async () =>
        [...this.remembered].map(([key, { folder, shared }]) => ({
          key,
          folder: opened(folder),
          shared,
          granted: true,
        })),
      remember: async (key, chosen, shared) => {
        await pause();
        const folder = this.folders.find(({ id }) => id === chosen?.id);
        if (folder) this.remembered.set(key, { folder, shared });
        else this.remembered.delete(key);
      },
      allow: pause,
      onChange() {},
    };
  }
}
