import { unlessUnreadable } from '../../engine/read/read';
import type { ReadFile } from '../../formats/media/segment-bytes';
import { isWhole, type Download } from '../../model/download';
import type { VideoGroup } from '../../model/jobs/group';
import { filesNeededBy, tracksOf, type Segment } from '../../model/jobs/playlist';
import { ProblemError } from '../../model/problem';
import { DamagedError } from '../../model/read-errors';
import type { VideoPorts } from './ports';

/** A video's segments, and the downloads that hold them. */
export class StoredVideo {
  tracks: Segment[][] = [];
  readonly files = new Map<string, Download>();
  /** The keys of those that are not whole. */
  readonly lacking = new Set<string>();

  constructor(private readonly ports: VideoPorts) {}

  async load({ id }: VideoGroup): Promise<void> {
    this.tracks = tracksOf(await this.ports.records.members(id));
    const keys = [...new Set(this.tracks.flat().flatMap(filesNeededBy))];
    // What was heard meanwhile is newer.
    for (const file of await this.ports.engine.downloads(keys))
      if (file && !this.files.has(file.key)) this.set(file);
  }

  set(file: Download): void {
    this.files.set(file.key, file);
    this.lacking[isWhole(file) ? 'delete' : 'add'](file.key);
  }

  forget(key: string): void {
    this.files.delete(key);
    this.lacking.delete(key);
  }

  file(key: string): Download {
    return this.files.get(key) as Download;
  }

  holds(segment: Segment): boolean {
    return filesNeededBy(segment).every((key) => this.files.has(key) && isWhole(this.file(key)));
  }

  /** One of its files has been given up. */
  hasLost(segment: Segment): boolean {
    return filesNeededBy(segment).some((key) => !this.files.has(key));
  }

  /** Rejects where a chunk is damaged, and has it fetched again. */
  readonly read: ReadFile = (key, range) =>
    this.ports.engine.read(this.file(key), range).catch(async (error: unknown) => {
      unlessUnreadable(error);
      if (error instanceof DamagedError) await this.ports.commands.damaged(error.chunk);
      throw new ProblemError({ kind: 'storage-failed', detail: 'Stored bytes cannot be read back.' }, true);
    });
}
