import type { Question } from '../../app/interface/app';
import { formatSize, nameOrCount } from '../../text/units';
import { SAVING_QUESTIONS } from '../saving/wording';
import { question, type Question as Words } from '../state/question.svelte';
import { inWords, type Wording } from './wording';

const QUESTIONS: Wording<Question, Words> = {
  ...SAVING_QUESTIONS,
  pause: ({ names }) => ({
    title: `Pause ${nameOrCount(names.map((name) => ({ name })))}?`,
    text: 'The host refuses further requests, so the link may work only once. After a pause you may need a fresh link to get the rest.',
    yes: 'Pause',
  }),
  discard({ action, names, bytes, maybeSaved }) {
    const what = nameOrCount(names.map((name) => ({ name })));
    const caution = maybeSaved
      ? 'That may be the only copy, so check first that what you saved is on your disk.'
      : 'None of it has been saved.';
    const text = `This discards what is stored (${formatSize(bytes)}). ${caution}`;
    return action === 'remove'
      ? { title: `Remove ${what}?`, text, yes: 'Remove' }
      : { title: `Start ${what} over?`, text, yes: 'Start over' };
  },
};

/** Puts one of the app's questions in a dialog. */
export function askUser(asked: Question): Promise<boolean> {
  return question.ask(inWords(QUESTIONS, asked));
}
