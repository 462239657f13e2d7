import { NEWS_CHANNEL, type News } from '../../../model/command';
import type { Download } from '../../../model/download';
import type { Group } from '../../../model/jobs/group';
import type { Live } from '../../../model/live';
import type { Removal } from '../../../model/removal';
import type { Settings } from '../../../model/settings';

const INTERVAL_MS = 250;
/** The user is waiting for the last download to end. */
const LAST_NEWS_MS = 25;

/** Gathers changes and broadcasts them to the tabs a few times a second. */
export class Broadcaster {
  private readonly channel = new BroadcastChannel(NEWS_CHANNEL);
  private downloads = new Map<string, Download | undefined>();
  private groups = new Map<string, Group | undefined>();
  private settings?: Settings;
  private removals?: Removal[];
  private timer?: ReturnType<typeof setTimeout>;
  private sentAt?: number;

  constructor(private readonly live: () => Live[]) {
    this.schedule();
  }

  changed(download: Download): void {
    this.downloads.set(download.key, download);
    if (download.status.state === 'complete' && this.timer !== undefined && this.isLast(download)) {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.flush(), LAST_NEWS_MS);
    }
    this.schedule();
  }

  groupsChanged(groups: Group[]): void {
    for (const group of groups) this.groups.set(group.id, group);
    if (groups.length) this.schedule();
  }

  removed(keys: string[], groups: string[]): void {
    for (const key of keys) this.downloads.set(key, undefined);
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
    if (this.timer === undefined) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    const isFirst = this.sentAt === undefined;
    this.sentAt = performance.now();
    const [downloads, removed] = split(this.downloads);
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
    this.channel.postMessage(news);
    if (news.live.length) this.schedule();
  }

  private isLast({ key }: Download): boolean {
    return this.downloads.size === 1 && this.live().every((other) => other.key === key);
  }

  private schedule(): void {
    this.timer ??= setTimeout(
      () => this.flush(),
      Math.max(0, (this.sentAt ?? 0) + INTERVAL_MS - performance.now()),
    );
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
