import { readImported } from '../../formats/lists/imported-file';
import type { LinkList } from '../../formats/lists/link-set';
import { unusable } from '../../formats/unusable';
import type { Performers } from '../../model/command';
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

    async setTypedChecksum({ name, typed, ...held }) {
      const checksum = checksumTyped(await checksumTextOf(context, typed), name);
      await context.send('setChecksum', { ...held, checksum });
    },
  };
}
