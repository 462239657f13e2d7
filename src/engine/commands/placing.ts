import { safeName, splitExtension } from '../../formats/files/file-name';
import { safeFolder } from '../../formats/files/paths';
import { unusable } from '../../formats/unusable';
import type { EngineCommands, Performers } from '../../model/command';
import { isVideo } from '../../model/jobs/group';
import type { Parts } from './parts';

const TOO_LATE = 'This is saved or removed already. Rename the file where it is.';

export function placingCommands({ context, tasks }: Parts): Performers<Pick<EngineCommands, 'setPlace'>> {
  return {
    setPlace: (input) =>
      tasks.command(async (editor) => {
        if (/^[.\s]*$/.test(input.name)) throw unusable('Give it a name.');
        const [name, folder] = [safeName(input.name), safeFolder(input.folder)];
        if ('key' in input) {
          const [download] = await tasks.current([input.key]);
          if (!download || download.status.state === 'saved') throw unusable(TOO_LATE);
          // Where only the folder changes, the server may still give the name.
          return editor.amend([input.key], (now) => ({
            name,
            given: { path: undefined, folder, name: name === now.name && !now.given.name ? undefined : name },
          }));
        }
        const group = (await context.store.groups()).find(({ id }) => id === input.id);
        if (!group || group.tally.states.saved || group.status.state === 'saved') throw unusable(TOO_LATE);
        const [, extension] = splitExtension(group.name);
        const asVideo = isVideo(group) && {
          name: name.toLowerCase().endsWith(extension) ? name : name + extension,
          video: { ...group.video, prefix: folder && `${folder}/` },
        };
        await editor.commit({ groups: [{ id: group.id, name, folder, ...asVideo }] });
      }),
  };
}
