import type { SegmentApi } from '../../engine/ports';
import type { Bytes } from '../../lib/bytes';
import type { EngineCommands, Performers } from '../../model/command';
import type { Download } from '../../model/download';
import type { Member, VideoGroup } from '../../model/jobs/group';
import type { Range } from '../../lib/range';
import type { Clock } from '../../lib/waiting';

export interface VideoPorts {
  clock: Clock;
  engine: SegmentApi & Performers<Pick<EngineCommands, 'add' | 'remove' | 'compare'>>;
  groups(): Promise<VideoGroup[]>;
  members(group: string): Promise<Member[]>;
  blocked(): Promise<Download[]>;
  /** Rejects where a chunk is damaged, and has it fetched again. */
  read(download: Download, range?: Range): Promise<Bytes>;
  /** Ends a removal of this group that could still be undone. */
  finishRemoval(group: string): Promise<void>;
  /** `reason` needs the worker to stay alive, or no longer does. */
  busy(reason: string, busy: boolean): void;
}
