import type { Performers } from '../../model/command';
import { storedBytes, type Download } from '../../model/download';
import type { Live } from '../../model/live';
import { bytesAtRisk, orphansOf, pagesAtRisk } from '../../model/removal';
import { downloadsOf } from '../../storage/records';
import type { Context } from '../family';
import type { DiscardQuestion, ListCommands } from '../interface/list';

/** Every command by which the user discards stored bytes, or a reply that cannot be had again. */
export function discarding({
  list,
  storage,
  send,
  ask,
  emit,
}: Context): Performers<Omit<ListCommands, 'rename'>> {
  /** Asks whenever the bytes may be the only copy. */
  async function mayDiscard(
    action: DiscardQuestion['action'],
    named: readonly { name: string }[],
    downloads: readonly Download[],
    pageBytes = 0,
  ): Promise<boolean> {
    const atRisk = downloads.filter((download) => bytesAtRisk(download) > 0);
    const bytes = atRisk.reduce((sum, download) => sum + bytesAtRisk(download), pageBytes);
    const maybeSaved = atRisk.some(({ status }) => status.state === 'saved');
    const names = named.map(({ name }) => name);
    return bytes === 0 || ask({ kind: 'discard', action, names, bytes, maybeSaved });
  }

  return {
    async remove(rows) {
      await list.open();
      const downloads = await downloadsOf(storage, rows);
      const doomed = orphansOf(downloads, [...list.removals, rows]);
      const groups = rows.groups.flatMap((id) => list.groups.get(id) ?? []);
      const pageBytes = groups.reduce((sum, group) => sum + pagesAtRisk(group, downloads), 0);
      const named = [...rows.keys.flatMap((key) => list.downloads.get(key) ?? []), ...groups];
      if (!(await mayDiscard('remove', named, doomed, pageBytes))) return false;
      emit({ kind: 'removing', rows });
      await send('removeSoon', rows);
      return true;
    },

    async pause({ targets }) {
      await list.open();
      const isTarget = ({ key, groups }: Live): boolean =>
        targets === 'all' ||
        Boolean(targets.keys?.includes(key)) ||
        groups.some((id) => targets.groups?.includes(id));
      const keys = list.live.filter((live) => live.mayNotResume && isTarget(live)).map(({ key }) => key);
      if (keys.length > 0) {
        const names = (await downloadsOf(storage, { keys, groups: [] })).map(({ name }) => name);
        if (!(await ask({ kind: 'pause', names }))) return false;
      }
      await send('pause', { targets });
      return true;
    },

    async removePageRow({ key }) {
      await list.open();
      const download = list.shownDownload(key);
      if (download?.status.problem?.kind === 'page-instead' && storedBytes(download) === 0)
        await send('remove', { targets: { keys: [key] } });
    },

    async startOver({ downloads: held }) {
      const downloads = await downloadsOf(storage, { keys: held.map(({ key }) => key), groups: [] });
      if (!(await mayDiscard('start-over', downloads, downloads))) return false;
      for (const download of held) await send('startOver', download);
      return true;
    },

    async startVideoOver({ id }) {
      await list.open();
      const video = list.groups.get(id);
      const segments = await downloadsOf(storage, { keys: [], groups: [id] });
      if (!video || !(await mayDiscard('start-over', [video], segments))) return false;
      await send('startVideoOver', { id });
      return true;
    },
  };
}
