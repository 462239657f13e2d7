import type { SavingNotice, SavingQuestion } from '../../app/interface/saving';
import type { Wording } from '../client/wording';
import type { Notice } from '../state/notices.svelte';
import type { Question } from '../state/question.svelte';

export const SAVING_QUESTIONS: Wording<SavingQuestion, Question> = {};

export const SAVING_NOTICES: Wording<SavingNotice, Notice> = {};
