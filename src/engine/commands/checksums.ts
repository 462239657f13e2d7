import { unusable } from '../../formats/unusable';
import { isUsers, type Checksum, type ChecksumList } from '../../model/checksum';
import type { EngineCommands, Performers } from '../../model/command';
import {
  changed,
  checksumOf,
  isFreed,
  isSavable,
  failsChecksum,
  type Download,
  type Given,
  type UserChanges,
} from '../../model/download';
import { isVersion } from '../../model/sharing';
import { isFinished } from '../../model/status';
import type { Batch } from '../../storage/batch';
import type { Editor } from '../queue/tasks';
import { proofOf } from '../verify/finalize';
import { ownCopy } from './own-copy';
import type { Parts } from './parts';
import { requeued } from './queueing';

type Names = 'setChecksum' | 'forgetChecksum' | 'importChecksums' | 'forgetChecksums';

/** A finished file goes back into the queue to be checked, unless its known SHA-256 settles it. */
export function withChecksums(download: Download, given: Given): UserChanges {
  const after = changed(download, { given });
  const checksum = checksumOf(after);
  if (checksum?.hex === checksumOf(download)?.hex || !(isSavable(download) || isFreed(download)))
    return { given };
  if (checksum?.algorithm === 'sha256' && checksum.hex === download.sha256)
    return { given, proof: 'verified', event: { type: 'complete' } };
  if (isFreed(download)) return { given, proof: failsChecksum(after) ? undefined : proofOf(after) };
  return { given, ...requeued(download), proof: undefined };
}

/** Of a file that is saved and freed, only the SHA-256 is left to compare. */
function canCheck(download: Download, { algorithm }: Checksum): boolean {
  return !isFreed(download) || algorithm === 'sha256';
}

export function checksumCommands(parts: Parts): Performers<Pick<EngineCommands, Names>> {
  const { context, tasks } = parts;
  const { imported, store, clock } = context;
  const existing = async (keys: string[]): Promise<Download[]> =>
    (await tasks.current(keys)).filter((download) => download !== undefined);

  async function give(
    editor: Editor,
    downloads: Download[],
    givenOf: (download: Download) => Given,
    also?: Batch,
  ): Promise<void> {
    const keysOfTargets = (some: Download[]): string[] => some.map(({ key }) => key);
    await editor.stop(keysOfTargets(downloads.filter(isSavable)));
    await editor.amend(
      keysOfTargets(downloads),
      (download) => withChecksums(download, givenOf(download)),
      also,
    );
  }

  /** The lists are stored first, so that no download gets an entry of a list that a crash has lost. */
  async function keep(editor: Editor, checksumLists: ChecksumList[]): Promise<void> {
    await editor.commit({ checksumLists });
    imported.replace(checksumLists);
  }

  return {
    async setChecksum({ checksum, ...held }) {
      const [download] = await existing([held.key]);
      if (!download) return;
      if (!canCheck(download, checksum))
        throw unusable('This file is already saved, so only a SHA-256 can still be checked.');
      const key = isVersion(download, { checksum }) ? held.key : await ownCopy(parts, held);
      await tasks.command(async (editor) => give(editor, await existing([key]), () => ({ checksum })));
    },

    async forgetChecksum(held) {
      const key = await ownCopy(parts, held);
      await tasks.command(async (editor) => {
        const ignoresListsUpTo = imported.lists.at(-1)?.importedAt;
        await give(editor, await existing([key]), (download) =>
          checksumOf(download)?.list
            ? { importedChecksum: undefined, ignoresListsUpTo }
            : { checksum: undefined },
        );
      });
    },

    importChecksums: (file) =>
      tasks.command(async (editor) => {
        const importedAt = Math.max(clock.date(), (imported.lists.at(-1)?.importedAt ?? 0) + 1);
        const text = JSON.stringify(file.entries);
        const others = imported.lists.filter(({ entries }) => JSON.stringify(entries) !== text);
        await keep(editor, [...others, { ...file, importedAt }]);

        const named = (await existing(await store.keys())).flatMap((download) => {
          const entry = imported.entryFor(download);
          return entry?.list?.importedAt === importedAt ? { download, entry } : [];
        });
        const taking = named.flatMap(({ download, entry }) => (canCheck(download, entry) ? download : []));
        await give(editor, taking, (download) => ({
          importedChecksum: imported.entryFor(download),
          // A checksum that came with the link outranks a list, but the user's own gives way once it has failed.
          ...(failsChecksum(download) && isUsers(download.given.checksum) && { checksum: undefined }),
        }));

        const taken = await existing(taking.map(({ key }) => key));
        const isOutranked = (download: Download): boolean =>
          checksumOf(download)?.hex !== download.given.importedChecksum?.hex;
        const namesOf = (some: Download[]): string[] => some.map(({ name }) => name);
        return {
          applied: taken.filter((download) => !isOutranked(download)).length,
          failed: namesOf(taken.filter((download) => isFreed(download) && failsChecksum(download))),
          outranked: namesOf(taken.filter(isOutranked)),
          unchecked: named.flatMap(({ download, entry }) => (canCheck(download, entry) ? [] : download.name)),
        };
      }),

    forgetChecksums: ({ importedAt }) =>
      tasks.command(async (editor) => {
        await keep(
          editor,
          imported.lists.filter((list) => list.importedAt !== importedAt),
        );
        // A file that the list has verified stays verified.
        const held = (await existing(await store.keys())).filter(
          (download) =>
            download.given.importedChecksum?.list?.importedAt === importedAt &&
            (!isFinished(download.status.state) || failsChecksum(download)),
        );
        await give(editor, held, (download) => ({ importedChecksum: imported.entryFor(download) }));
      }),
  };
}
