import type { VideoGroup } from '../../model/jobs/group';
import { canPickFolder, pickFolder } from '../saving/destinations';
import { pickFile } from '../../save/picked-file';
import { filesIn } from '../../jobs/entries/row-files';
import { saveRow } from '../saving/save-row';
import { storage } from '../state/storage-reader';
import { rowKey } from '../state/row';
import { destinations, disk } from '../saving/destinations';
import { entriesOf } from '../../jobs/entries/entries';

/** Call it on a click. */
export async function saveVideoByHand(group: VideoGroup): Promise<void> {
  const hasSubtitles = group.video.tracks.some(({ kind }) => kind === 'subtitles');
  const [first] = await filesIn(storage, group.id);
  await saveRow({
    key: rowKey('group', group.id),
    name: group.name,
    size: group.tally.stored,
    reads: first?.download,
    // A picked file gives no right to write another beside it.
    async pick() {
      if (!hasSubtitles || !canPickFolder()) return pickFile({ storage, destinations }, group.name);
      const folder = await pickFolder();
      return folder && (await import('../../save/folder/destination')).folderDestination(disk, folder);
    },
    run: async (write) => write((await entriesOf(storage, group)).entries),
  });
}
