import { inheriting } from '../../../app/adding/inherit';
import { fileFilter } from '../../../formats/files/file-filter';
import { fileNameOf, safeName } from '../../../formats/files/file-name';
import { awaitsName, expectedPath, toldApart } from '../../../formats/files/file-place';
import { DistinctPaths, safePath } from '../../../formats/files/paths';
import { unusable } from '../../../formats/unusable';
import { folded } from '../../../lib/folded';
import { isUsers } from '../../../model/checksum';
import type { FileSpec } from '../../../model/download';
import type { Collection, ListedFile } from '../../../model/jobs/listing';
import { keyOf, unsignedOf } from '../../../model/link';
import { digestOf } from '../../../storage/disk/control-file';
import { counted } from '../../../text/units';
import { unhidden } from './place';
import { Failed, failedBy, shown, type Run, type Wanted } from './run';
import type { FileResult } from './types';

/** A collection as this run takes it. Its paths are under `prefix`. */
export interface Taken {
  digest: string;
  prefix: string;
  listed: Collection;
  wanted: Wanted[];
}

type Named = Pick<ListedFile, 'path' | 'ownPath'>;

/** A pattern that is a file's whole name or path means the files of that name, and not all that have it as a part. */
function filterAmong(all: Named[]): (pattern: string) => (file: Named) => boolean {
  const pathsOf = ({ path, ownPath }: Named): string[] => (ownPath ? [path, ownPath] : [path]);
  return (pattern) => {
    const isCalled = (path: string): boolean => path === pattern || path.endsWith(`/${pattern}`);
    const isMeant = (file: Named): boolean => pathsOf(file).some(isCalled);
    const fits = fileFilter(pattern);
    return all.some(isMeant) ? isMeant : ({ path }) => fits(path);
  };
}

/** Gives each file its path, and the identity by which later runs know it. */
export class Plan {
  private readonly paths = new DistinctPaths();
  /** By id. */
  private readonly links = new Map<string, string>();

  constructor(private readonly run: Run) {}

  /** One for each of its paths, and none where it is planned already. A file that the user `named` is known by its path. */
  file(file: FileSpec, named: boolean): Wanted[] {
    const copies = (file.copies ?? []).flatMap((path) =>
      this.one({ ...file, path, name: path.split('/').at(-1) }, ''),
    );
    return [...this.one(file, named ? '' : undefined), ...copies];
  }

  /** Its link has turned out to name other files, which may take its path, as a folder too. */
  release({ path, holdsPath, identity }: Wanted): void {
    this.links.delete(identity.id);
    if (!holdsPath) return;
    this.paths.release(path);
    this.run.wantedPaths.delete(folded(path));
  }

  /** A failure for each part that the host will not give. With `areFiles`, none for what the patterns pass over. */
  leftOut(link: FileSpec, { files, leftOut = [] }: Collection, areFiles = false): FileResult[] {
    const isPicked = this.picker([...files, ...leftOut]);
    return leftOut
      .filter((part) => !areFiles || isPicked(part))
      .map(({ path, reason }) => ({
        link: shown(link.url),
        ...failedBy(unusable(`${path || 'A part'} was left out: ${reason}.`)),
      }));
  }

  /** By the patterns, or without any, as the picker would have ticked. A listing shows the unticked too. */
  private picker(all: Named[]): (file: Named & Pick<ListedFile, 'unlikely'>) => boolean {
    const { include = [], exclude = [], list } = this.run.options;
    const [wanted, unwanted] = [include.map(filterAmong(all)), exclude.map(filterAmong(all))];
    return (file) =>
      (wanted.length > 0 ? wanted.some((fits) => fits(file)) : list || !file.unlikely) &&
      !unwanted.some((fits) => fits(file));
  }

  picked<File extends ListedFile>(
    link: FileSpec,
    { name, files, loose, leftOut = [] }: Pick<Collection, 'name' | 'loose' | 'leftOut'> & { files: File[] },
  ): File[] {
    const { include = [], exclude = [] } = this.run.options;
    const isPicked = this.picker([...files, ...leftOut]);
    const picked = files.filter(isPicked);
    const refused = picked.length === 0 && include.length > 0 && leftOut.find(isPicked);
    if (refused) throw unusable(`${refused.path} was left out: ${refused.reason}.`);
    if (picked.length === 0) throw new Failed({ kind: 'none-picked', name, files: files.length });
    if (picked.length < files.length && !loose && include.length + exclude.length === 0)
      this.run.note(
        `Taking ${picked.length} of the ${counted(files.length, 'file')} of “${name}”. Include * takes all.`,
      );
    if (picked.length > 1 && (link.checksum || link.mirrors))
      throw unusable('This link names many files, and a checksum or mirror belongs to one.');
    return picked;
  }

  /** A page's links, as if they had been given. Only with folder rules do they get a subfolder of the page's title. */
  loose(link: FileSpec, found: Collection): FileSpec[] {
    const { usual, rules } = this.run.service.engine.settings().sorting;
    const files = this.picked(link, found);
    const together = files.length > 1 && (usual || rules.length > 0);
    const picked = files.map(({ url, name, headers, suppliedBy, page }) => {
      const own = name ?? fileNameOf(url);
      return {
        ...{ url, headers, suppliedBy },
        name: unhidden(own) === own ? name : unhidden(own),
        page: page && { ...page, together },
      };
    });
    return toldApart(inheriting(link, picked));
  }

  async collection(link: FileSpec, listed: Collection): Promise<Taken> {
    const { arrange, out } = this.run.options;
    const picked = { ...listed, files: this.picked(link, listed) };
    const own = link.path ?? [link.folder ?? [], link.name ?? safeName(listed.name)].flat().join('/');
    const prefix = arrange || out === '.' ? '' : `${safePath(own)}/`;
    const digest = digestOf(`${listed.id} ${prefix}`);
    const { files } = arrange ? await arrange(picked) : picked;
    const wanted = files
      .toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path))
      .flatMap(({ path, ownPath: _, ...file }) =>
        this.one(
          { ...file, name: undefined, path: prefix + path, checksum: link.checksum ?? file.checksum },
          digest,
        ),
      );
    return { digest, prefix, listed, wanted };
  }

  /** With an `owner`, a collection or else the user, a newer version may come by another link. */
  private one(given: FileSpec, owner: string | undefined): Wanted[] {
    const { url, checksum } = given;
    const expected = safePath(expectedPath(given));
    const isNamed = given.path !== undefined || !awaitsName(given);
    // Where only its query says what a link names, no part of that can be taken for a signature.
    const address = !URL.canParse(url) ? url : url.includes('=') && isNamed ? unsignedOf(url) : keyOf(url);
    const link = digestOf(address);
    let id = digestOf(`${owner ?? link} ${expected}`);
    if (this.links.get(id) === url) return [];
    if (this.links.has(id)) id = digestOf(`${url} ${expected}`);
    this.links.set(id, url);

    const path = isNamed ? this.paths.claim(expected) : expected;
    if (isNamed) this.run.wantedPaths.add(folded(path));
    const file = { ...given, copies: undefined, ...(path !== expected && { path, name: undefined }) };
    const identity = { id, link, listed: isUsers(checksum) ? undefined : checksum?.hex };
    return [{ file, path, holdsPath: isNamed, identity, collection: owner || undefined }];
  }
}
