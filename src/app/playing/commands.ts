import type { Performers } from '../../model/command';
import type { Download } from '../../model/download';
import { isVideo } from '../../model/jobs/group';
import { playingLockOf } from '../../model/playing';
import { freeSaved } from '../../save/save';
import type { Context } from '../family';
import type { PlayingCommands } from '../interface/playing';
import { storedStream } from './stream';

export function playingCommands(context: Context): Performers<PlayingCommands> {
  const { storage, locks, list, subscribe, send } = context;
  let readers = 0;

  return {
    async play({ kind, id }) {
      await list.open();
      const members = kind === 'group' ? await storage.members(id) : [];
      const keys = kind === 'group' ? [...new Set(members.map(({ key }) => key))] : [id];
      const files = new Map<string, Download | undefined>();
      const listeners = new Set<{ key: string; listener(): void }>();
      const stopHearing = subscribe((event) => {
        if (event.kind !== 'news') return;
        const { downloads, removed } = event.news;
        const heard = new Map(downloads.map((download) => [download.key, download]));
        for (const key of [...heard.keys(), ...removed]) if (files.has(key)) files.set(key, heard.get(key));
        for (const { key, listener } of listeners) if (heard.has(key) || removed.includes(key)) listener();
      });
      for (const key of keys) files.set(key, undefined);
      // What was heard meanwhile is newer.
      for (const file of await storage.downloads(keys))
        if (file) files.set(file.key, files.get(file.key) ?? file);
      const unsaved = keys.filter((key) => files.get(key)?.status.state !== 'saved');

      let close = (): void => {};
      const closed = new Promise<void>((resolve) => (close = resolve));
      const released = locks.request(playingLockOf(id), () => closed);
      const group = kind === 'group' ? list.groups.get(id) : undefined;
      const ports = {
        storage,
        commands: context.commands,
        files,
        newReader: () => `player ${++readers}`,
        onChange(key: string, listener: () => void) {
          const entry = { key, listener };
          listeners.add(entry);
          return () => void listeners.delete(entry);
        },
      };
      return {
        stream: group && isVideo(group) ? storedStream(ports, group.video, members) : undefined,
        async close() {
          stopHearing();
          close();
          await released;
          await freeSaved({ storage, saved: (input) => send('saved', input) }, unsaved);
        },
      };
    },
  };
}
