import { isAwaited } from '../../engine/engine';
import type { Clock } from '../../lib/waiting';
import type { News } from '../../model/command';
import type { Download } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import type { Live } from '../../model/live';
import type { Removal } from '../../model/removal';
import type { Settings } from '../../model/settings';

const INTERVAL_MS = 250;
/** Drawing a row costs more than fetching a small file, so news of many rows is followed by a longer wait. */
const MS_FOR_EACH_ROW = 15;
const LONGEST_INTERVAL_MS = 1000;
/** The user is waiting for the last download to end. */
const LAST_NEWS_MS = 25;

/** Gathers changes and broadcasts them to the tabs a few times a second. */
export class Broadcaster {
  private downloads = new Map<string, Download | undefined>();
  private groups = new Map<string, Group | undefined>();
  private settings?: Settings;
  private removals?: Removal[];
  /** The keys of the downloads in which a reader waits for bytes. */
  private readonly awaited = new Set<string>();
  /** Present while a flush is due. */
  private cancelTimer?: () => void;
  private sentAt?: number;
  private intervalMs = INTERVAL_MS;

  constructor(
    private readonly clock: Clock,
    private readonly post: (news: News) => void,
    private readonly live: () => Live[],
  ) {
    // Before anything is written, so that a tab knows that a service has run even if no other news leaves it.
    this.schedule();
    this.flush();
  }

  changed(download: Download): void {
    this.downloads.set(download.key, download);
    if (download.status.state === 'complete' && this.isLast(download)) this.hurry();
    this.schedule();
    if (isAwaited(download)) this.awaited.add(download.key);
    else if (this.awaited.delete(download.key)) this.flush();
  }

  groupsChanged(groups: Group[]): void {
    for (const group of groups) this.groups.set(group.id, group);
    if (groups.length) this.schedule();
  }

  removed(keys: string[], groups: string[]): void {
    for (const key of keys) {
      this.downloads.set(key, undefined);
      this.awaited.delete(key);
    }
    for (const id of groups) this.groups.set(id, undefined);
    this.schedule();
  }

  settingsChanged(settings: Settings): void {
    this.settings = settings;
    this.schedule();
  }

  removalsChanged(removals: Removal[]): void {
    this.removals = removals;
    this.schedule();
  }

  /** Sends what is gathered now, so that a tab sees a command's effect no later than its answer. */
  flush(): void {
    if (this.cancelTimer === undefined) return;
    this.cancelTimer();
    this.cancelTimer = undefined;
    const isFirst = this.sentAt === undefined;
    this.sentAt = this.clock.now();
    const [downloads, removed] = split(this.downloads);
    const rows = downloads.filter(({ listed }) => listed).length;
    this.intervalMs = Math.min(LONGEST_INTERVAL_MS, Math.max(INTERVAL_MS, rows * MS_FOR_EACH_ROW));
    const [groups, removedGroups] = split(this.groups);
    const news: News = {
      downloads,
      removed,
      groups,
      removedGroups,
      settings: this.settings,
      removals: this.removals,
      live: this.live(),
      isFirst,
    };
    this.downloads = new Map();
    this.groups = new Map();
    this.settings = undefined;
    this.removals = undefined;
    this.post(news);
    if (news.live.length) this.schedule();
  }

  /** Sends what is gathered in a moment, since no more is on its way. */
  hurry(): void {
    if (this.cancelTimer === undefined) return;
    this.cancelTimer();
    this.cancelTimer = this.clock.after(LAST_NEWS_MS, () => this.flush());
  }

  private isLast({ key }: Download): boolean {
    return this.downloads.size === 1 && this.live().every((other) => other.key === key);
  }

  private schedule(): void {
    const waitMs = Math.max(0, (this.sentAt ?? -Infinity) + this.intervalMs - this.clock.now());
    this.cancelTimer ??= this.clock.after(waitMs, () => this.flush());
  }
}

/** What is there, and the keys of what is gone. */
function split<T>(changes: Map<string, T | undefined>): [T[], string[]] {
  const entries = [...changes];
  return [
    entries.flatMap(([, value]) => (value ? [value] : [])),
    entries.flatMap(([key, value]) => (value ? [] : [key])),
  ];
}
