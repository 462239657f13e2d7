import Archive from '@lucide/svelte/icons/archive';
import ArrowDown from '@lucide/svelte/icons/arrow-down-to-line';
import Box from '@lucide/svelte/icons/box';
import CircleAlert from '@lucide/svelte/icons/circle-alert';
import CircleCheck from '@lucide/svelte/icons/circle-check';
import File from '@lucide/svelte/icons/file';
import FileText from '@lucide/svelte/icons/file-text';
import Film from '@lucide/svelte/icons/film';
import Folder from '@lucide/svelte/icons/folder';
import Image from '@lucide/svelte/icons/image';
import List from '@lucide/svelte/icons/list';
import Music from '@lucide/svelte/icons/music';
import { knownKindOf } from '../../../formats/files/file-kinds';
import { USUAL_FOLDERS } from '../../../formats/files/usual-folders';
import { isFinished } from '../../../model/status';
import { library } from '../../state/library.svelte';
import type { Row } from '../../state/row';

/** The views of the list, each with its icon. */
export const STAGES = { All: List, Active: ArrowDown, 'Needs you': CircleAlert, Finished: CircleCheck };
export const TYPES = {
  Videos: Film,
  Audio: Music,
  Documents: FileText,
  Images: Image,
  Archives: Archive,
  'Programs and data': Box,
  'Folders and sites': Folder,
  Other: File,
};

export type Stage = keyof typeof STAGES;
export type Type = keyof typeof TYPES;

/** Remembered, since every row is counted whenever one changes. */
const types = new WeakMap<Row, Type>();

export function typeOf(row: Row): Type {
  const known = types.get(row);
  if (known) return known;
  const isFolder = row.kind === 'group' && library.groups.get(row.id)?.kind !== 'video';
  const kind = row.kind === 'group' ? 'video' : knownKindOf(row.name);
  const type = isFolder ? 'Folders and sites' : (USUAL_FOLDERS[kind ?? ''] ?? 'Other');
  types.set(row, type);
  return type;
}

export function stageOf({ state }: Row): Stage {
  return isFinished(state) ? 'Finished' : state === 'blocked' ? 'Needs you' : 'Active';
}
