import type { Download } from '../../model/download';
import type { Editor } from '../queue/tasks';
import type { Parts } from './parts';
import { pauseFor } from './pausing';

/** Takes downloads out of a group, and deletes those that no other row refers to. */
export async function leaveGroup(
  parts: Parts,
  editor: Editor,
  group: string,
  keys: readonly string[],
): Promise<void> {
  if (keys.length === 0) return;
  const { tasks, scheduler } = parts;
  const others = ({ groups }: Download): string[] => groups.filter((id) => id !== group);
  const held = (await tasks.current(keys)).filter((one) => one !== undefined);
  const isShared = (one: Download): boolean => one.listed || others(one).length > 0;
  const remove = held.filter((one) => !isShared(one)).map(({ key }) => key);
  await editor.stop(remove);
  const removeMembers = keys.map((key) => ({ group, key }));
  const shared = held.filter(isShared).map(({ key }) => key);
  await editor.amend(
    shared,
    (one) => ({ groups: others(one), savedAs: one.savedAs?.filter((copy) => copy.group !== group) }),
    { remove, removeMembers },
  );
  await pauseFor(parts, editor, shared);
  scheduler.forget(remove);
}
