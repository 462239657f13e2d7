import { isFinished, type DownloadState } from '../../model/status';
import { rowKey } from '../../model/row';
import { pathOf, type Download, type Proof, type SourcePage } from '../../model/download';
import { stateOfGroup, type Group } from '../../model/jobs/group';
import { statusFor } from '../../model/sharing';
import { isUnreadPlaylist } from '../../model/jobs/video';

/** What the list needs to sort, filter and select a download or a group. */
export interface Row {
  /** Distinct even where a download and a group came from one link. */
  key: string;
  kind: 'download' | 'group';
  /** The download's URL or the group's id. */
  id: string;
  name: string;
  order: number;
  state: DownloadState;
  /** A download's. */
  proof?: Proof;
  /** When it finished, where that is known, or else when it was added. */
  at: number;
  /** The group that shows it among its files. */
  within?: string;
  course?: SourcePage['course'];
  /** Where a lecture is saved, or all of a course. */
  folder?: string;
  /** The rows that a course's row stands for. It has no record of its own. */
  lectures?: Row[];
}

export function stateOfDownload(download: Download): DownloadState {
  return isUnreadPlaylist(download) ? 'running' : statusFor(download, undefined).state;
}

export function rowOfDownload(download: Download): Row {
  const { key, name, order, listed, groups, addedAt, finishedAt = addedAt } = download;
  return {
    key: rowKey('download', key),
    kind: 'download',
    id: key,
    name,
    order,
    state: stateOfDownload(download),
    proof: download.proof,
    at: isFinished(download.status.state) ? finishedAt : addedAt,
    within: listed ? undefined : groups[0],
    course: download.given.page?.course,
    folder: download.given.page?.course && pathOf(download).replace(/\/?[^/]*$/, ''),
  };
}

export function rowOfGroup(group: Group): Row {
  const { id, name, order, addedAt, listedAt = addedAt } = group;
  return {
    key: rowKey('group', id),
    kind: 'group',
    id,
    name,
    order,
    state: stateOfGroup(group),
    at: listedAt,
    course: group.kind === 'video' ? group.video.page?.course : undefined,
    folder: group.kind === 'video' ? group.video.prefix.slice(0, -1) : undefined,
  };
}

export function targetsOf(rows: readonly Row[]): { keys: string[]; groups: string[]; within?: string } {
  const ids = (wanted: Row['kind']): string[] =>
    rows
      .flatMap((row) => row.lectures ?? row)
      .filter(({ kind }) => kind === wanted)
      .map(({ id }) => id);
  const within = rows[0]?.within;
  return { keys: ids('download'), groups: ids('group'), ...(within && { within }) };
}
