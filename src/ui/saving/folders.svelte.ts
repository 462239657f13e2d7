import { folderFor, type FolderInUse, type SavingState } from '../../app/interface/saving';
import { on, query } from '../client/send';

/** The page's copy of where files can go, and of what keeps them from going there. */
class Folders {
  state: SavingState = $state.raw({
    canPickFile: false,
    canPickFolder: false,
    folders: [],
    stuck: false,
    inTheWay: new Map(),
  });

  get all(): FolderInUse[] {
    return this.state.folders;
  }

  async follow(): Promise<void> {
    on('saving', ({ state }) => (this.state = state));
    this.state = await query('saving', {});
  }

  /** Where a job's files go, or without one where single files go. */
  of(job?: string): FolderInUse | undefined {
    return folderFor(this.all, job);
  }
}

export const folders = new Folders();
