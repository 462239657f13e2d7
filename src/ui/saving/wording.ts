import type { Retry, SaveFailure, SavingNotice, SavingQuestion } from '../../app/interface/saving';
import { counted, formatCount, someOf } from '../../text/units';
import { send } from '../client/send';
import type { Wording } from '../client/wording';
import { library } from '../state/library.svelte';
import type { Notice } from '../state/notices.svelte';
import type { Question } from '../state/question.svelte';
import { sentenceOf } from '../words/problems';

export const NEEDS_SERVER =
  'This site has script modules or a search index, which browsers do not load from a disk (file://). To browse its export, run:';
export const BROWSE_COMMAND = 'keepbytes --browse FOLDER';

const NAMED = 5;

export const SAVING_QUESTIONS: Wording<SavingQuestion, Question> = {
  'replace-files': ({ paths }) => ({
    title: `Replace ${counted(paths.length, 'file')} in the folder?`,
    text: `${paths[0]}${paths.length > 1 ? ' and others differ' : ' differs'} from what is being saved, and from what an earlier save wrote. Any changes made there will be lost.`,
    yes: 'Replace',
  }),
  'save-part-of-collection': ({ files, of }) => ({
    title: `Save ${formatCount(files)} of ${counted(of, 'file')}?`,
    text: 'The others are unfinished, or were already saved and freed. The ZIP will lack them.',
    yes: 'Save these',
  }),
  'save-unfinished-site': ({ files, earlier }) => ({
    title: `Save the ${counted(files, 'file')} reaped so far?`,
    text: `The reap is not finished. Links to what it lacks will lead to the live site. ${earlierVersions(earlier)}`,
    yes: 'Save these',
  }),
  'drop-most': ({ gone, of }) => ({
    title: `Drop ${formatCount(gone.length)} of ${counted(of, 'file')}?`,
    text: `The host no longer lists most of what you have: ${someOf(gone)}. That may be a fault of the host. Updating deletes them from storage, and from the folder unless you have changed them.`,
    yes: 'Drop them',
  }),
  update: ({ name, changes: { changed, unsure, gone } }) => ({
    title: `Update ${name}?`,
    text: `This replaces or drops what you have of ${someOf([...changed, ...unsure, ...gone])}.`,
    yes: 'Update',
  }),
};

export const SAVING_NOTICES: Wording<SavingNotice, Notice | Notice[]> = {
  'save-failed': ({ key, name, cause, retry }) => ({
    text: `${name} was not saved. ${causeOf(cause)}`,
    kind: causeOf(cause),
    failure: true,
    while: cause.failure === 'overtaken' ? undefined : staysUnsaved(key),
    action: retry && { label: 'Try again', run: () => send<Retry['command']>(retry.command, retry.input) },
  }),
  'saved-renamed': ({ path, given }) => ({
    text: `${path} was saved as “${given}”: its name was taken, or refused.`,
    kind: 'renamed',
  }),
  'saved-despite-checksum': ({ key, name, listed }) => ({
    text: `${name} was saved as it is. It does not match its checksum, so its stored copy stays for a repair.`,
    kind: 'saved anyway',
    failure: true,
    while: () => library.downloads.get(key)?.status.state === 'blocked' || !listed,
  }),
  'saved-before': ({ files }) => ({
    text: `${counted(files, 'file')} had been saved before, and stay where they are.`,
  }),
  'nothing-to-save': ({ of }) => ({
    text:
      of === 'site'
        ? 'There is nothing to save: this reap has no finished file.'
        : 'There is nothing to put in a ZIP: no finished file is in storage.',
  }),
  'saved-but-kept': ({ files }) => ({
    text: `Saved, but for the ${counted(files, 'file')} that you kept as they were.`,
  }),
  'site-saved'({ earlier, lost, needsServer, start }) {
    const told: Notice[] = [];
    if (earlier.length > 0) told.push({ text: `Saved. ${earlierVersions(earlier)}` });
    if (lost.length > 0) {
      const text = `Saved without ${some(lost)}, which another row has started over. Press “Fetch what is missing”.`;
      told.push({ text, failure: true });
    }
    if (needsServer) told.push({ text: `${NEEDS_SERVER} ${BROWSE_COMMAND}` });
    else if (start) told.push({ text: `To browse the site, open ${start}.` });
    return told;
  },
  'saved-all'({ files, zip, following, unfinished, leftJobs }) {
    const sentences = [
      files > 0
        ? `Saved ${counted(files, 'file')}${zip ? ` in “${zip.name}”` : ''}.`
        : !following && 'No finished file is waiting to be saved.',
      following &&
        `${counted(following, files > 0 ? 'more download' : 'download')} will be saved there as soon as ${following > 1 ? 'each' : 'it'} is complete.`,
      zip?.savedBefore && `This ZIP does not hold the ${counted(zip.savedBefore, 'file')} saved before.`,
      unfinished > 0 && `Left out: ${counted(unfinished, 'failed or unfinished file')}.`,
      leftJobs && 'Save sites and files picked from a ZIP from their own rows.',
    ];
    return { text: sentences.filter(Boolean).join(' ') };
  },
  'save-all-cancelled': ({ folder }) => ({
    text: folder
      ? `Save all was cancelled. Saved in “${folder.name}”: ${formatCount(folder.saved)} of ${counted(folder.of, 'file')}. The others are still here.`
      : 'Save all was cancelled. No ZIP was made, and nothing is lost.',
  }),
  'sums-incomplete': ({ saved, lacks }) => ({
    text: saved
      ? `SHA256SUMS lacks ${counted(lacks, 'file')} whose hash or place is not known, or that failed its checksum.`
      : 'SHA256SUMS lists saved files, and none of these is saved yet.',
  }),
  'already-in-folder': ({ files, folder }) => ({
    text: `Skipped ${counted(files, 'file')} that “${folder}” already holds.`,
  }),
};

function causeOf(cause: SaveFailure): string {
  switch (cause.failure) {
    case 'overtaken':
      return 'It was meanwhile removed, started over, repaired, or saved from another tab.';
    case 'damaged':
      return 'A chunk was damaged in the browser’s storage. Only that chunk is fetched again; save when it is complete.';
    case 'problem':
      return sentenceOf(cause.problem);
    case 'path-too-long':
      return `The browser could not make “${cause.path}” in that folder. On Windows, a whole path can have only about 260 characters. Pick a folder nearer the top of the disk, or save as a ZIP. Nothing is lost.`;
    case 'disk-full':
      return 'The disk is full: saving needs room for a second copy. Free some space, or pick another disk. Nothing is lost.';
    case 'not-allowed':
      return 'The browser was not allowed to write there. Allow it, or pick another place. Nothing is lost.';
    case 'absent':
    case 'folder-gone':
      return 'The folder is no longer there. Pick another place. Nothing is lost.';
    case 'locked':
      return 'The place is read-only, or another program is using the file. Pick another place. Nothing is lost.';
    default:
      return `The browser could not write it (${cause.message}). Try again, or pick another place. Nothing is lost.`;
  }
}

/** Holds until the row is removed, or has become Saved. */
function staysUnsaved(key: string): () => boolean {
  const stateNow = (): string | undefined => library.rows.find((row) => row.key === key)?.state;
  const before = stateNow();
  return () => stateNow() === before || (stateNow() ?? 'saved') !== 'saved';
}

function earlierVersions(paths: string[]): string {
  if (paths.length === 0) return '';
  return `${counted(paths.length, 'file')} ${paths.length > 1 ? 'are' : 'is'} in the older version of an earlier run: ${some(paths)}.`;
}

function some(names: string[]): string {
  return names.slice(0, NAMED).join(', ') + (names.length > NAMED ? ' and others' : '');
}
