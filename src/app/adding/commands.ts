import { inFolder, placeOf } from '../../formats/files/file-place';
import { readImported } from '../../formats/lists/imported-file';
import type { LinkList } from '../../formats/lists/link-set';
import { unusable } from '../../formats/unusable';
import { filesOfCourse } from '../../formats/web/video-files';
import { unfinishedAmong } from '../../jobs/video/finding/added';
import type { Performers } from '../../model/command';
import { counted } from '../../text/units';
import type { Context } from '../family';
import type { AddingCommands, AddOptions, AddReport } from '../interface/adding';
import { Addition, emptyReport } from './addition';
import { checksumTextOf, checksumTyped, importChecksums } from './checksums';
import { inheriting } from './inherit';
import { LookUps } from './look-up';
import { retryFailures } from './results';

export function addingCommands(context: Context): Performers<AddingCommands> {
  const lookUps = new LookUps(context);
  const addList = (list: LinkList, options: AddOptions = {}): Promise<AddReport> =>
    new Addition(context, lookUps, options).add(list);
  const addLinks: Performers<AddingCommands>['addLinks'] = ({ files, options }) =>
    addList({ files, rejected: [], notes: [] }, options);

  return {
    addLinks,

    async addText({ text, fileName, roles, options }) {
      const read = readImported(text, fileName, roles);
      if (read.kind === 'checksums')
        return { ...emptyReport(), notes: await importChecksums(context, read, fileName) };
      if (read.question) return { ...emptyReport(), question: read.question };
      if (read.isResults) return addList(await retryFailures(context, read), options);
      if (read.files.length + read.rejected.length + read.notes.length === 0)
        throw unusable('There is no link in that. Paste one, such as https://example.org/file.zip.');
      return addList(read, options);
    },

    async addPicked({ picked, fromRow, options }) {
      const links = picked.map(({ url, name, headers, suppliedBy, page }) => ({
        url,
        name,
        headers,
        suppliedBy,
        page: page && { ...page, together: picked.length > 1 },
      }));
      const report = await addLinks({ files: inheriting(fromRow?.given ?? {}, links), options });
      if (fromRow) await context.commands.removePageRow({ key: fromRow.key });
      return report;
    },

    async addCourse({ course, picked, wish, fromRow, known, options }) {
      const { list } = context;
      await list.open();
      const { name = known?.name ?? course.name, folder, path } = fromRow?.given ?? {};
      const subfolder = folder ?? path?.replace(/\/?[^/]*$/, '');
      const all = filesOfCourse({ ...course, name }, picked, wish);
      const removed = new Set(list.removals.flatMap(({ keys, groups }) => [...keys, ...groups]));
      const files = unfinishedAmong(all, {
        downloads: [...list.downloads.values()].filter(({ key }) => !removed.has(key)),
        groups: [...list.groups.values()].filter(({ id }) => !removed.has(id)),
      });
      const notes =
        files.length < all.length ? [`Finished before: ${counted(all.length - files.length, 'video')}.`] : [];
      const placed = files.map((file) => {
        if (known?.folder !== undefined) return { ...file, ...placeOf(known.folder, file.name ?? '') };
        return subfolder ? inFolder(file, subfolder) : file;
      });
      const report = await addList({ files: placed, rejected: [], notes }, options);
      if (fromRow) await context.commands.removePageRow({ key: fromRow.key });
      return report;
    },

    async setTypedChecksum({ name, typed, ...held }) {
      const checksum = checksumTyped(await checksumTextOf(context, typed), name);
      await context.send('setChecksum', { ...held, checksum });
    },
  };
}
