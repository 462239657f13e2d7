import type { Clock } from '../../lib/waiting';
import type { News } from '../../model/command';
import type { Download } from '../../model/download';
import { stateOfGroup } from '../../model/jobs/group';
import { isUnreadPlaylist } from '../../model/jobs/video';
import { rowKey, type RowId } from '../../model/row';
import { statusFor } from '../../model/sharing';
import { WORKING_STATES, type DownloadState } from '../../model/status';
import { savesWhenDone } from '../../model/when-done';

/** Rows that were added up to about this far apart are one batch. */
const BATCH_MS = 5000;
const GATHER_MS = 200;

export interface Ending extends RowId {
  name: string;
  addedAt: number;
  state: DownloadState;
}

export interface EndingPorts {
  clock: Pick<Clock, 'after'>;
  /** A complete file is then about to be saved, and has not ended yet. */
  savesItself: boolean;
  tell(endings: Ending[]): void;
}

/** Gathers the rows that finish or come to need the user. Each waits for those of its batch that are still moving. */
export class Endings {
  private readonly working = new Map<string, Ending>();
  private readonly ended = new Map<string, Ending>();
  private isDue = false;

  constructor(private readonly ports: EndingPorts) {}

  /** The news would miss a download that starts and ends between two of them. */
  changed(download: Download): void {
    const { key, name, addedAt, listed } = download;
    const state = isUnreadPlaylist(download) ? 'running' : statusFor(download, undefined).state;
    const isSavedNext = this.ports.savesItself || savesWhenDone(download);
    if (listed) this.note({ kind: 'download', id: key, name, addedAt, state }, isSavedNext);
  }

  heard({ groups, removed, removedGroups }: News): void {
    for (const group of groups) {
      const { id, name, addedAt, kind } = group;
      const row = { kind: 'group', id, name, addedAt, state: stateOfGroup(group) } as const;
      this.note(row, Boolean(group.saveWhenDone) || (this.ports.savesItself && kind !== 'site'));
    }
    for (const key of removed) this.forget(rowKey('download', key));
    for (const id of removedGroups) this.forget(rowKey('group', id));
  }

  private note(row: Ending, isSavedNext: boolean): void {
    const key = rowKey(row.kind, row.id);
    const wasWorking = this.working.has(key) || this.ended.has(key);
    this.forget(key);
    if (WORKING_STATES.includes(row.state) || (row.state === 'complete' && isSavedNext))
      this.working.set(key, row);
    else if (wasWorking && row.state !== 'paused') this.ended.set(key, row);
    this.schedule();
  }

  private forget(key: string): void {
    this.working.delete(key);
    this.ended.delete(key);
    this.schedule();
  }

  private schedule(): void {
    if (this.isDue || this.ended.size === 0) return;
    this.isDue = true;
    this.ports.clock.after(GATHER_MS, () => this.tell());
  }

  private tell(): void {
    this.isDue = false;
    const slotOf = ({ addedAt }: Ending): number => Math.floor(addedAt / (BATCH_MS / 2));
    // One that waits to try again may do so for hours.
    const moving = new Set([...this.working.values()].filter(({ state }) => state !== 'waiting').map(slotOf));
    const due = [...this.ended].filter(([, row]) => ![-1, 0, 1].some((by) => moving.has(slotOf(row) + by)));
    for (const [key] of due) this.ended.delete(key);
    if (due.length > 0) this.ports.tell(due.map(([, row]) => row));
  }
}
