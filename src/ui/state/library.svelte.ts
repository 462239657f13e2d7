import { untrack } from 'svelte';
import type { News } from '../../model/command';
import type { Download } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import type { Live } from '../../model/live';
import type { Removal } from '../../model/removal';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
import { on, query } from '../client/send';
import { differencesOf } from './namesakes';
import { rowKey } from '../../model/row';
import { rowOfDownload, rowOfGroup, type Row } from './row';

const SHOWN = ['name', 'state', 'proof', 'order', 'at', 'folder'] as const;

/** The page's reactive copy of the app's list. */
class Library {
  loaded = $state(false);
  settings: Settings = $state.raw(DEFAULT_SETTINGS);
  /** In the order of the queue. Replaced when a row comes, goes, moves or changes state, but not on progress. */
  rows: Row[] = $state.raw([]);
  // Worked out again only when a name comes or goes, since it parses every link.
  #nameChanges = $state(0);
  readonly differences = $derived((void this.#nameChanges, differencesOf(untrack(() => this.rows))));
  removals: Removal[] = $state.raw([]);
  /** The rows that `removals` hide. */
  removedRows: Row[] = $state.raw([]);
  live: Live[] = $state.raw([]);
  heardAt = 0;

  // One signal for all records, since a signal for each of 10,000 would slow the opening.
  #revision = $state(0);
  #records = { downloads: new Map<string, Download>(), groups: new Map<string, Group>() };
  #rows = { download: new Map<string, Row>(), group: new Map<string, Row>() };
  /** The records without those of removed rows. */
  #shown = this.#records;
  #listeners: ((news: News) => void)[] = [];

  /** Only those with a row of their own. */
  get downloads(): ReadonlyMap<string, Download> {
    void this.#revision;
    return this.#shown.downloads;
  }

  get groups(): ReadonlyMap<string, Group> {
    void this.#revision;
    return this.#shown.groups;
  }

  recordsOf(rows: readonly Row[]): (Download | Group)[] {
    const { downloads, groups } = this;
    return rows
      .map(({ kind, id }) => (kind === 'group' ? groups : downloads).get(id))
      .filter((record) => record !== undefined);
  }

  speedOfGroup(id: string): number {
    return this.live.reduce((sum, { groups, speed }) => sum + (groups.includes(id) ? speed : 0), 0);
  }

  async open(): Promise<void> {
    const early: News[] = [];
    on('news', ({ news }) => (this.loaded ? this.#hear(news) : early.push(news)));
    this.#apply(await query('list', {}));
    this.loaded = true;
    for (const news of early.splice(0)) this.#hear(news);
  }

  /** News includes the files of groups, which the library does not keep. Returns what ends the listening. */
  onNews(listener: (news: News) => void): () => void {
    this.#listeners.push(listener);
    return () => (this.#listeners = this.#listeners.filter((other) => other !== listener));
  }

  #hear(news: News): void {
    this.heardAt = performance.now();
    this.#apply(news);
    for (const listener of this.#listeners) listener(news);
  }

  #apply(news: News): void {
    const { downloads, groups } = this.#records;
    const changed = { rows: news.removals !== undefined, names: news.removals !== undefined };
    const setRow = (kind: Row['kind'], id: string, row?: Row): void => {
      const before = this.#rows[kind].get(id);
      if (SHOWN.every((field) => before?.[field] === row?.[field])) return;
      if (row) this.#rows[kind].set(id, row);
      else this.#rows[kind].delete(id);
      changed.rows = true;
      changed.names ||= before?.name !== row?.name;
    };
    this.removals = news.removals ?? this.removals;
    for (const key of [
      ...news.removed,
      ...news.downloads.flatMap(({ key, listed }) => (listed ? [] : key)),
    ]) {
      downloads.delete(key);
      setRow('download', key);
    }
    for (const id of news.removedGroups) {
      groups.delete(id);
      setRow('group', id);
    }
    for (const download of news.downloads.filter(({ listed }) => listed)) {
      downloads.set(download.key, download);
      setRow('download', download.key, rowOfDownload(download));
    }
    for (const group of news.groups) {
      groups.set(group.id, group);
      setRow('group', group.id, rowOfGroup(group));
    }
    if (changed.names) this.#nameChanges++;
    if (changed.rows) {
      const rows = [...this.#rows.download.values(), ...this.#rows.group.values()];
      const hidden = keysOf(this.removals);
      const isHidden = ({ key }: Row): boolean => hidden.size > 0 && hidden.has(key);
      this.rows = rows.filter((row) => !isHidden(row)).sort((a, b) => a.order - b.order);
      this.removedRows = rows.filter(isHidden);
    }
    const removed = new Set(this.removedRows.map(({ key }) => key));
    const without = <T>(kind: Row['kind'], records: Map<string, T>): Map<string, T> =>
      removed.size ? new Map([...records].filter(([id]) => !removed.has(rowKey(kind, id)))) : records;
    this.#shown = { downloads: without('download', downloads), groups: without('group', groups) };
    if (news.settings) this.settings = news.settings;
    this.live = news.live;
    this.#revision++;
  }
}

function keysOf(removals: Removal[]): ReadonlySet<string> {
  return new Set(
    removals.flatMap(({ keys, groups }) => [
      ...keys.map((key) => rowKey('download', key)),
      ...groups.map((id) => rowKey('group', id)),
    ]),
  );
}

export const library = new Library();
