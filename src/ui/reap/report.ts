import type { Fate, ListedAddress, SiteReport } from '../../app/interface/sites';
import type { ListedFile } from '../../model/jobs/listing';
import { byPath } from '../collections/file-tree';
import { treePath } from './tree-path';
import { SKIP_REASONS, uncheckedNote } from './words';

export interface Section {
  title: string;
  addresses: ListedAddress[];
}

/** A site's report, as it is drawn. */
export interface Report extends Pick<SiteReport, 'troubled' | 'broken'> {
  files: ListedFile[];
  unchecked?: string;
  sections: Section[];
}

const TITLES: Record<Fate, string> = {
  new: 'New',
  changed: 'Changed',
  gone: 'Gone from the site, and kept here',
  redirected: 'Now a redirect',
  unlinked: 'No longer linked, and left out',
  'kept-failing': 'Failing, and kept as it was',
  'ruled-out': 'Taken before, and now ruled out',
};

export function laidOut({ files, troubled, broken, unchecked, fates, skipped }: SiteReport): Report {
  const sections = [
    ...fates.map(([fate, addresses]) => ({ title: TITLES[fate], addresses })),
    ...Object.entries(SKIP_REASONS).map(([reason, words]) => ({
      title: `Skipped: ${words}`,
      addresses: skipped.filter((address) => address.reason === reason),
    })),
  ];
  return {
    files: byPath(files.map((file) => ({ ...file, path: treePath(file.url) }))),
    troubled,
    broken,
    unchecked: uncheckedNote(unchecked),
    sections: sections.filter(({ addresses }) => addresses.length > 0),
  };
}
