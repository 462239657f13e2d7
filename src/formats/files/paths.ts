import { safeName, splitExtension } from './file-name';
import { folded } from '../../lib/folded';

/** Safe names from a path, none of which can lead out of a folder. There is always at least one. */
export function segmentsOf(path: string): string[] {
  const segments = path.split(/[/\\]/).filter((segment) => !/^\.{0,2}$/.test(segment));
  return (segments.length > 0 ? segments : ['']).map(safeName);
}

/** `name`, `name (2)`, `name (3)`, with the extension last. */
export function numbered(name: string, number: number): string {
  const [stem, extension] = splitExtension(name);
  return number === 1 ? name : `${stem} (${number})${extension}`;
}

/** The path that a folder is asked for. */
export function safePath(path: string): string {
  return segmentsOf(path).join('/');
}

/** A subfolder as it was typed, made safe. It may be empty. */
export function safeFolder(folder: string): string {
  const segments = folder.split(/[/\\]/).filter((segment) => !/^([.\s]*|~|[a-z]:)$/i.test(segment));
  return segments.map(safeName).join('/');
}

/** Gives each path a safe one that no earlier file or folder has, even on a case-blind disk. */
export class DistinctPaths {
  private readonly taken = new Set<string>();
  /** From a folder's exact name under its given parent, to the path that it was given. */
  private readonly folders = new Map<string, string>();
  private readonly lastNumbers = new Map<string, number>();

  claim(path: string): string {
    const segments = segmentsOf(path);
    const name = segments.pop() ?? '';
    let parent = '';
    for (const segment of segments) {
      const given = this.folders.get(parent + segment) ?? `${this.take(parent, segment)}/`;
      this.folders.set(parent + segment, given);
      parent = given;
    }
    return this.take(parent, name);
  }

  /** For a file that has turned out not to need the path that it was given. */
  release(path: string): void {
    this.taken.delete(folded(path));
  }

  private take(parent: string, name: string): string {
    const wanted = folded(parent + name);
    let number = this.lastNumbers.get(wanted) ?? 1;
    while (this.taken.has(folded(parent + numbered(name, number)))) number++;
    if (number > 1) this.lastNumbers.set(wanted, number);
    const path = parent + numbered(name, number);
    this.taken.add(folded(path));
    return path;
  }
}
