import type { Download } from '../../model/download';
import type { Batch } from '../../storage/batch';
import type { DownloadEdit, Editor } from '../queue/tasks';
import type { Parts } from './parts';
import { pauseFor } from './pausing';

/** What takes downloads out of a group, and deletes those that no other row refers to. It must be one transaction. */
export interface Leaving {
  /** The downloads that stay for other rows, and get `edit`. */
  shared: string[];
  edit: DownloadEdit;
  batch: Required<Pick<Batch, 'remove' | 'removeMembers'>>;
  /** To be called once it is stored. */
  finish(): Promise<void>;
}

export async function prepareLeaving(
  parts: Parts,
  editor: Editor,
  group: string,
  keys: readonly string[],
): Promise<Leaving> {
  const others = ({ groups }: Download): string[] => groups.filter((id) => id !== group);
  const held = (await parts.tasks.current(keys)).filter((one) => one !== undefined);
  const isShared = (one: Download): boolean => one.listed || others(one).length > 0;
  const remove = held.filter((one) => !isShared(one)).map(({ key }) => key);
  await editor.stop(remove);
  const shared = held.filter(isShared).map(({ key }) => key);
  return {
    shared,
    edit: (one) => ({ groups: others(one), savedAs: one.savedAs?.filter((copy) => copy.group !== group) }),
    batch: { remove, removeMembers: keys.map((key) => ({ group, key })) },
    async finish() {
      await pauseFor(parts, editor, shared);
      parts.scheduler.forget(remove);
    },
  };
}

export async function leaveGroup(
  parts: Parts,
  editor: Editor,
  group: string,
  keys: readonly string[],
): Promise<void> {
  if (keys.length === 0) return;
  const { shared, edit, batch, finish } = await prepareLeaving(parts, editor, group, keys);
  await editor.amend(shared, edit, batch);
  await finish();
}
