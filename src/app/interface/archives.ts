import type { ArchiveListing, ArchiveMember } from '../../model/jobs/archive';

export interface ArchiveCommands {
  /** Lists a ZIP, finished or not. Only its directory is fetched. */
  lookInside(input: { key: string; signal: AbortSignal }): ArchiveListing;
  /** Makes one job of these members, and of any that were picked before and are not yet saved. Returns its id. */
  pickMembers(input: { listing: ArchiveListing; picked: ArchiveMember[] }): string;
}
