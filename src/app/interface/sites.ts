import type { Download } from '../../model/download';
import type { ReapOptions } from '../../model/jobs/reap';
import type { Address } from '../../model/jobs/reap-address';

export interface SiteCommands {
  /** `start` is as the user typed it. Gives the job's id. */
  startReap(input: { start: string; options: ReapOptions; fast?: boolean }): string;
  /**
   * Has the user pick a folder, takes in each export there, and asks the server only for what the folder lacks or has
   * outdated. False when the user cancels the picker.
   */
  rescan(input: { fast?: boolean; browserLogin?: boolean }): boolean;
}

export interface SiteQueries {
  siteReport(input: { id: string }): SiteReport;
  /** The links that wait for the user to pick from them. */
  siteOffers(input: { id: string }): string[];
}

export interface ListedAddress extends Address {
  linkedFrom: string[];
}

/** What has become of some addresses. The first five are told only after a refresh. */
export type Fate = 'new' | 'changed' | 'gone' | 'redirected' | 'unlinked' | 'kept-failing' | 'ruled-out';

export interface SiteReport {
  files: { url: string; size: number }[];
  /** Large files that the queue cannot get on with. */
  troubled: Download[];
  broken: ListedAddress[];
  /** How many links lie outside the scope, for which `broken` cannot speak. */
  unchecked: number;
  fates: [Fate, ListedAddress[]][];
  skipped: ListedAddress[];
}
