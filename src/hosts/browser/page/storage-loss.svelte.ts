import { openDB, type IDBPDatabase } from 'idb';
import { untrack } from 'svelte';
import { checksumOf, type Download } from '../../../model/download';
import type { Unsaved } from '../../../ui/client/host';
import { library } from '../../../ui/state/library.svelte';
import { storage } from '../../../ui/state/storage.svelte';

/** Keys in `localStorage`, which Chromium leaves alone when it evicts everything else. */
export const UNSAVED = 'keepbytes-unsaved';
export const LOST = 'keepbytes-lost';

/** An empty database that goes when the others do, and that no worker makes anew. */
const MARKER = 'keepbytes-marker';
const LOOK_EVERY_MS = 500;
const MOST_NAMES = 3;
const MOST_LINKS = 1000;

/** Notices that the browser has cleared the storage, now or since the last visit. */
class StorageLoss {
  /** What went with it. It is shown on every visit until it is dismissed. */
  lost = $state.raw<Unsaved>();
  /** It happened under this page, whose rows and worker are therefore no more. */
  underThisPage = $state(false);
  /** Held on to, since a connection that is collected tells of nothing. */
  #marker = $state.raw<IDBPDatabase>();

  async watch(): Promise<void> {
    await this.#look();
    this.#marker = await openDB(MARKER, 1, {
      // The connection is cut some time before the databases are gone, and may be cut for other reasons.
      terminated: () => setInterval(() => this.#look().catch(() => undefined), LOOK_EVERY_MS),
    });
  }

  async #look(): Promise<void> {
    if (!(await indexedDB.databases()).some(({ name }) => name === MARKER)) {
      this.underThisPage = this.#marker !== undefined;
      const unsaved = localStorage.getItem(UNSAVED);
      localStorage.removeItem(UNSAVED);
      if (unsaved) localStorage.setItem(LOST, unsaved);
    }
    this.lost ??= JSON.parse(localStorage.getItem(LOST) ?? 'null') ?? undefined;
  }

  /** Run it as an effect. */
  noteUnsaved(): void {
    if (!this.#marker || this.underThisPage || !library.loaded) return;
    const rows = library.rows.filter(({ state }) => state !== 'saved');
    if (rows.length === 0) return localStorage.removeItem(UNSAVED);
    const links = rows
      .slice(0, MOST_LINKS)
      .filter(({ id }) => untrack(() => library.groups.get(id)?.kind) !== 'site');
    const unsaved: Unsaved = {
      count: rows.length,
      names: rows.slice(0, MOST_NAMES).map(({ name }) => name),
      links: untrack(() => links.map(({ id }) => id + checksumFragment(library.downloads.get(id)))),
      persistent: storage.persistent === true,
    };
    localStorage.setItem(UNSAVED, JSON.stringify(unsaved));
  }

  dismiss(): void {
    localStorage.removeItem(LOST);
    this.lost = undefined;
  }
}

function checksumFragment(download?: Download): string {
  const checksum = download && checksumOf(download);
  return checksum && checksum.algorithm !== 'git-sha1' ? `#${checksum.algorithm}=${checksum.hex}` : '';
}

export const storageLoss = new StorageLoss();
