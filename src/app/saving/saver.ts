import type { Disk } from '../../save/folder/disk';
import type { StorageReader } from '../../storage/storage';
import type { AppEvent } from '../interface/app';
import type { List } from '../list/list';
import type { SavingState } from '../interface/saving';
import type { AppPorts } from '../ports';
import { Folders } from './folders';
import { Saves } from './saves';

/** What one app knows of its saving, which every family that touches the user's disk shares. */
export class Saver {
  readonly saves: Saves;
  readonly folders: Folders;
  readonly disk: Disk & { storage: StorageReader };
  /** As in `SavingState`. Call `tell` after changing either. */
  stuck = false;
  readonly inTheWay = new Map<string, string[]>();
  onFolders?: () => void;

  constructor(private readonly context: AppPorts & { list: List; emit(event: AppEvent): void }) {
    const { storage, destinations, locks } = context;
    this.disk = { storage, written: destinations.written, locks, lastNumbers: new Map() };
    this.saves = new Saves(context);
    this.folders = new Folders(context, () => {
      this.tell();
      this.onFolders?.();
    });
  }

  state(): SavingState {
    const { destinations } = this.context;
    return {
      canPickFile: destinations.canPickFile(),
      canPickFolder: destinations.canPickFolder(),
      folders: this.folders.all.map(({ key, folder, granted }) => ({ key, name: folder.name, granted })),
      stuck: this.stuck,
      inTheWay: new Map(this.inTheWay),
    };
  }

  tell(): void {
    this.context.emit({ kind: 'saving', state: this.state() });
  }
}
