import type { ListedFile } from '../../model/jobs/listing';

/** A folder or a file. Its files are `files.slice(start, end)` of the list that the tree was made from. */
export interface TreeRow {
  /** A folder's ends in a slash. */
  path: string;
  name: string;
  depth: number;
  isFolder: boolean;
  start: number;
  end: number;
  size: number;
}

/** In any such order, a folder's files stand together. */
export function byPath(files: readonly ListedFile[]): ListedFile[] {
  return files.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}

/** `files` are in the order of `byPath`, or of their headings. Each folder comes before what it holds. */
export function treeOf(files: readonly ListedFile[]): TreeRow[] {
  const rows: TreeRow[] = [];
  const folders = new Map<string, TreeRow>();
  for (const [start, file] of files.entries()) {
    const names = [...(file.heading ? [file.heading] : []), ...file.path.split('/')];
    let path = '';
    for (const [depth, name] of names.entries()) {
      const isFolder = depth < names.length - 1;
      path = isFolder ? `${path}${name}/` : file.path;
      let row = isFolder ? folders.get(path) : undefined;
      if (!row) rows.push((row = { path, name, depth, isFolder, start, end: start, size: 0 }));
      if (isFolder) folders.set(path, row);
      row.end = start + 1;
      row.size += file.size ?? 0;
    }
  }
  return rows;
}

export function unfolded(rows: readonly TreeRow[], folded: ReadonlySet<string>): TreeRow[] {
  let hiddenUntil = 0;
  return rows.filter((row) => {
    if (row.start < hiddenUntil) return false;
    if (row.isFolder && folded.has(row.path)) hiddenUntil = row.end;
    return true;
  });
}
