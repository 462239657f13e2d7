import { lstatSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  CONTROL_ENDING,
  controlText,
  isDamaged,
  readControl,
  type Control,
  type Identity,
} from './control-file';
import { isAlive, type Owner } from './owner';
import { deletePart } from './part';
import { attempt, descend } from './places';
import { isLeftover, temporaryBeside } from './temporary';

export interface EarlierPart {
  path: string;
  control: Control;
  /** Another run is working on it. */
  isBusy: boolean;
}

/** The partial files that other runs have left, or are working on. They are found by content, since a server may give the name. */
export class EarlierParts {
  /** By folder and then id. A folder is listed once. */
  private readonly listed = new Map<string, Map<string, string[]>>();
  /** Partial files whose control file could not be read. */
  private readonly unread = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly owner: Owner,
  ) {}

  /** The one with most bytes of this very version, of those in the folder that `path` is in. */
  find(path: string, wanted: Identity): EarlierPart | undefined {
    const isSame = ({ control: { link, listed } }: EarlierPart): boolean =>
      listed && wanted.listed ? listed === wanted.listed : link === wanted.link;
    return this.all(path, wanted)
      .filter(isSame)
      .sort((a, b) => Number(b.isBusy) - Number(a.isBusy) || bytesIn(b.control) - bytesIn(a.control))[0];
  }

  /** Makes it this run's. Undefined where another run was first. */
  take({ path }: EarlierPart): Control | undefined {
    const name = path + CONTROL_ENDING;
    // Only one run can move the file aside, and that one decides.
    const [aside, next] = [temporaryBeside(name), temporaryBeside(name)];
    if (!attempt(() => (renameSync(name, aside), true))) return undefined;
    try {
      const control = readControl(aside);
      if (!control || (control.owner && isAlive(control.owner, control.touched))) return undefined;
      writeFileSync(next, controlText({ ...control, owner: this.owner }), { flag: 'wx', flush: true });
      renameSync(next, aside);
      return control;
    } finally {
      renameSync(aside, name);
      rmSync(next, { force: true });
    }
  }

  /** Deletes those of any version that nobody is working on, and one under that name whose bytes nothing vouches for. */
  delete(path: string, wanted: Identity): void {
    for (const part of this.all(path, wanted)) if (!part.isBusy && this.take(part)) deletePart(part.path);
    if (this.unread.size === 0) return;
    const named = join(this.root, `${path}.part`);
    if (this.unread.delete(named) && isDamaged(named + CONTROL_ENDING)) deletePart(named);
  }

  private all(path: string, { id }: Identity): EarlierPart[] {
    return (this.idsBeside(path).get(id) ?? []).flatMap((part) => {
      const control = readControl(part + CONTROL_ENDING);
      if (control?.id !== id) return [];
      const isBusy = control.owner !== undefined && isAlive(control.owner, control.touched);
      if (isBusy || attempt(() => lstatSync(part))?.isFile()) return { path: part, control, isBusy };
      // Its run was killed just after the bytes got their name.
      attempt(() => rmSync(part + CONTROL_ENDING));
      return [];
    });
  }

  private idsBeside(path: string): Map<string, string[]> {
    const parent = path.slice(0, path.lastIndexOf('/') + 1);
    let ids = this.listed.get(parent);
    if (ids) return ids;
    this.listed.set(parent, (ids = new Map()));
    const { folder } = descend(this.root, parent.split('/').slice(0, -1));
    for (const name of attempt(() => readdirSync(folder)) ?? []) {
      if (isLeftover(name)) attempt(() => rmSync(join(folder, name)));
      if (!name.endsWith(`.part${CONTROL_ENDING}`)) continue;
      const part = join(folder, name.slice(0, -CONTROL_ENDING.length));
      const control = readControl(part + CONTROL_ENDING);
      if (control) ids.set(control.id, [...(ids.get(control.id) ?? []), part]);
      else this.unread.add(part);
    }
    return ids;
  }
}

export function bytesIn({ chunks }: Pick<Control, 'chunks'>): number {
  return chunks.reduce((sum, [, length]) => sum + length, 0);
}
