import { problemOf } from '../../model/problem';
import { rowKey } from '../../model/row';
import { lazily, type Family } from '../family';
import type { SavingCommands, SavingQueries } from '../interface/saving';

export const saving: Family<SavingCommands, SavingQueries> = (context) => {
  const { saver, list, emit } = context;
  const { saves, folders } = saver;
  const pick = lazily(async () => (await import('./commands')).savingCommands(context));
  const { takeUp } = pick('takeUp');

  async function takeUpIfAllowed(): Promise<void> {
    if (folders.all.some(({ granted }) => granted)) await takeUp({});
  }

  context.subscribe((event) => {
    if (event.kind !== 'removing') return;
    const { keys, groups } = event.rows;
    for (const key of [
      ...keys.map((id) => rowKey('download', id)),
      ...groups.map((id) => rowKey('group', id)),
    ])
      if (saves.isShown(key)) saves.cancel(key);
  });

  return {
    commands: {
      ...pick('save', 'saveAll', 'replaceInTheWay'),
      cancelSave: async ({ key }) => saves.cancel(key),
      async saveFinished() {
        await Promise.all([folders.open(), list.open()]);
        saver.onFolders = () =>
          void takeUpIfAllowed().catch((error: unknown) =>
            emit({ kind: 'notice', notice: { kind: 'problem', problem: problemOf(error) } }),
          );
        await takeUpIfAllowed();
      },
      chooseFolder: ({ job }) => folders.choose(job),
      forgetFolder: ({ job }) => folders.forget(job),
      async allowFolder({ key }) {
        await folders.open();
        const folder = folders.all.find((other) => other.key === key);
        if (folder) await folders.allow(folder);
      },
    },
    queries: { ...pick('savedPlaces'), saving: async () => saver.state() },
  };
};
