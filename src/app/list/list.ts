import type { News } from '../../model/command';
import type { Download } from '../../model/download';
import { stateOfGroup, type Group } from '../../model/jobs/group';
import { isUnreadPlaylist } from '../../model/jobs/video';
import type { Live } from '../../model/live';
import type { Removal } from '../../model/removal';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
import type { DownloadState } from '../../model/status';
import type { AppPorts } from '../ports';

/** The records that have a row, read once and then kept current by the service's news. Await `open` before reading it. */
export class List {
  /** These two include the rows that `removals` hide. */
  readonly downloads = new Map<string, Download>();
  readonly groups = new Map<string, Group>();
  settings: Settings = DEFAULT_SETTINGS;
  removals: Removal[] = [];
  live: Live[] = [];
  private opening?: Promise<void>;
  private listens = false;
  /** News that has come while storage is being read, so that nothing falls between the two. */
  private held?: News[];
  /** A service has run since the list was read, and may have been stopped with news unsent. */
  private mayHaveMissed = false;

  constructor(
    private readonly ports: Pick<AppPorts, 'service' | 'storage'>,
    private readonly tell: (news: News) => void,
  ) {}

  open(): Promise<void> {
    const { service } = this.ports;
    if (!this.listens) service.onNews((news) => this.receive(news));
    this.listens = true;
    return (this.opening ??= this.holdingNews(async () => {
      const isRunning = await service.isRunning();
      // Whatever came before the read is in it.
      this.mayHaveMissed = isRunning || this.held!.length > 0;
      this.held!.forEach((news, index, all) => (all[index] = { ...news, isFirst: false }));
      this.apply(await this.read());
    }).catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    }));
  }

  /** The download's record, if it has a row that the user has not removed. */
  shownDownload(key: string): Download | undefined {
    return this.removals.some(({ keys }) => keys.includes(key)) ? undefined : this.downloads.get(key);
  }

  asNews(): News {
    const { settings, removals, live } = this;
    const [downloads, groups] = [[...this.downloads.values()], [...this.groups.values()]];
    return { downloads, groups, settings, removals, live, removed: [], removedGroups: [] };
  }

  private receive(news: News): void {
    if (this.held) return void this.held.push(news);
    const isBehind = news.isFirst && this.mayHaveMissed && this.changesByItself();
    this.mayHaveMissed = true;
    if (isBehind) void this.holdingNews(() => this.catchUp(news));
    else this.hear(news);
  }

  /** Any other row changes only by a command, whose news is sent before its answer. */
  private changesByItself(): boolean {
    const changes = (state: DownloadState): boolean =>
      state === 'complete' ? this.ports.service.savesItself : state !== 'paused' && state !== 'saved';
    return (
      [...this.downloads.values()].some(
        (download) => isUnreadPlaylist(download) || changes(download.status.state),
      ) || [...this.groups.values()].some((group) => changes(stateOfGroup(group)))
    );
  }

  private async holdingNews(work: () => Promise<void>): Promise<void> {
    const held: News[] = (this.held = []);
    await work().finally(() => {
      this.held = undefined;
      for (const news of held) this.receive(news);
    });
  }

  private async catchUp({ live }: News): Promise<void> {
    const [stored, ended] = await Promise.all([
      this.read(),
      this.ports.storage.downloadsIn(['complete', 'blocked']),
    ]);
    // A group's files have no row, but are saved by the app that hears of them.
    this.hear({
      ...stored,
      downloads: [...stored.downloads, ...ended.filter(({ listed }) => !listed)],
      live,
    });
  }

  /** The news that would bring this copy level with storage. */
  private async read(): Promise<News> {
    const { storage } = this.ports;
    const [downloads, groups, settings, removals] = await Promise.all([
      storage.listed(),
      storage.groups(),
      storage.settings(),
      storage.removals(),
    ]);
    const removed = missingFrom(new Set(downloads.map(({ key }) => key)), this.downloads);
    const removedGroups = missingFrom(new Set(groups.map(({ id }) => id)), this.groups);
    return { downloads, groups, settings, removals, removed, removedGroups, live: [] };
  }

  private hear(news: News): void {
    this.apply(news);
    this.tell(news);
  }

  private apply(news: News): void {
    for (const key of news.removed) this.downloads.delete(key);
    for (const id of news.removedGroups) this.groups.delete(id);
    for (const download of news.downloads)
      if (download.listed) this.downloads.set(download.key, download);
      else this.downloads.delete(download.key);
    for (const group of news.groups) this.groups.set(group.id, group);
    this.settings = news.settings ?? this.settings;
    this.removals = news.removals ?? this.removals;
    this.live = news.live;
  }
}

function missingFrom(stored: ReadonlySet<string>, known: ReadonlyMap<string, unknown>): string[] {
  return [...known.keys()].filter((key) => !stored.has(key));
}
