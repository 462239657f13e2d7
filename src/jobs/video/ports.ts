import type { JobEngine } from '../../engine/job-engine';
import type { Clock } from '../../lib/waiting';
import type { EngineCommands, Performers } from '../../model/command';
import type { RecordReader } from '../../storage/records';

export interface VideoPorts {
  clock: Clock;
  engine: JobEngine;
  commands: Performers<Pick<EngineCommands, 'add' | 'remove' | 'compare' | 'damaged'>>;
  records: Pick<RecordReader, 'groups' | 'members' | 'downloadsIn'>;
  /** Ends a removal of this group that could still be undone. */
  finishRemoval(group: string): Promise<void>;
  /** `reason` needs the worker to stay alive, or no longer does. */
  busy(reason: string, busy: boolean): void;
}
