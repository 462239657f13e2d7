import type { EngineCommands, Performers } from '../../model/command';
import { playingLockOf } from '../../model/playing';
import type { RecordReader } from '../../storage/records';

type Saved = Performers<EngineCommands>['saved'];

/** Has a save leave the stored bytes of what is being played. The player frees them when it closes. */
export function keepingPlayed(
  saved: Saved,
  records: RecordReader,
  heldLocks: () => Promise<string[]>,
): Saved {
  return async ({ files, free }) => {
    const held = free ? await heldLocks() : [];
    if (!held.some((name) => name.startsWith(playingLockOf('')))) return saved({ files, free });
    const downloads = await records.downloads(files.map(({ key }) => key));
    const isPlayed = ({ key }: { key: string }, index: number): boolean =>
      [key, ...(downloads[index]?.groups ?? [])].some((id) => held.includes(playingLockOf(id)));
    await saved({ files: files.filter(isPlayed), free: false });
    await saved({ files: files.filter((file, index) => !isPlayed(file, index)), free });
  };
}
