/** A row of the list: a download by its key, or a job by its id. */
export interface RowId {
  kind: 'download' | 'group';
  id: string;
}

/** Distinct even where a download and a job came from one link. */
export function rowKey(kind: RowId['kind'], id: string): string {
  return `${kind} ${id}`;
}
