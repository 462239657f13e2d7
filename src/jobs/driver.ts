import type { Download } from '../model/download';
import type { LeftOut, Refresh } from '../model/jobs/commands';
import type { Group } from '../model/jobs/group';
import type { Collection } from '../model/jobs/listing';

/**
 * Does the work of all jobs of one kind, beyond what the engine does for their downloads. The engine pauses, resumes
 * and removes those downloads in one step for all kinds, so that none starts while another is being stopped.
 */
export interface JobDriver<Job extends Group = Group> {
  /** Carries on with the stored jobs that were under way. */
  run(): Promise<void>;
  /** Called before their downloads are paused. */
  pause(ids: string[]): Promise<void>;
  /** Called after their downloads are resumed. */
  resume(ids: string[], only?: 'paused' | 'failing'): Promise<void>;
  /** Reads the job's link again, under its selection. */
  refresh(job: Job, how: Refresh): Promise<Collection | undefined>;
  /** Stops them, calls `deleteRecords`, and then deletes whatever else they stored. */
  remove(ids: string[], deleteRecords: () => Promise<void>): Promise<void>;
  leftOut(job: Job): Promise<LeftOut[]>;
  downloadChanged?(download: Download): void;
  /** The network is back: whatever waits tries at once. */
  wake?(): void;
  /** Stores what it has, and starts nothing more. */
  stop(): Promise<void>;
}
