import type { VideoGroup } from '../../model/jobs/group';
import type { Watch } from '../../save/entry';
import { canPickFolder, pickFile, pickFolder } from '../../save/pickers';
import { filesIn } from '../../save/places';
import type { Destination } from '../../save/save';
import { page, saveRow } from '../saving/save-row';
import { storage } from '../state/storage-reader';
import { rowKey } from '../state/row';

export async function writeVideo(
  group: VideoGroup,
  destination: Destination,
  prefix: string,
  watch: Watch,
): Promise<void> {
  const { saveVideo } = await import('../../save/video');
  await saveVideo(page, group, destination, prefix, watch);
}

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
      if (!hasSubtitles || !canPickFolder()) return pickFile(storage, group.name);
      const folder = await pickFolder();
      return folder && (await import('../../save/folder')).folderDestination(folder);
    },
    run: (_, destination, watch) => writeVideo(group, destination, '', watch),
  });
}
