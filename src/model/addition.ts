import type { Problem } from './problem';

/** A plain text is the key of the download that the link became, as nearly every link does. */
export type GivenLink =
  | string
  | {
      link: string;
      /** The download or group that it led to. A collection has its row only once files are picked. */
      row?: string;
      /** Why it was not added. */
      problem?: Problem;
    };

/** One paste or import, which is kept so that the results can account for each of its links. */
export interface Addition {
  /** When it ended, so that none of its downloads is younger. */
  at: number;
  links: GivenLink[];
}

export function rowIdOf(given: GivenLink): string {
  return typeof given === 'string' ? given : (given.row ?? given.link);
}

/** Without the links of removed rows. Those that never had a row go with the last row, which leaves nothing. */
export function withoutRows(addition: Addition, removed: ReadonlySet<string>): Addition | undefined {
  const links = addition.links.filter((given) => !removed.has(rowIdOf(given)));
  if (links.length === addition.links.length) return addition;
  return links.some((given) => typeof given === 'string' || given.row) ? { ...addition, links } : undefined;
}
