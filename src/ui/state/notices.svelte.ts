import { problemOf } from '../../model/problem';
import { appStepsFor, type Action } from '../shell/app-steps';
import { sentenceOf } from '../words/problems';

export interface Notice {
  text: string;
  /** A failure stays until it is dismissed. */
  failure?: boolean;
  action?: Action;
}

const SHOWN_MS = 8000;
const MOST_SHOWN = 3;

/** Short messages that belong to no row. */
class Notices {
  shown: Notice[] = $state.raw([]);

  show(notice: Notice): void {
    this.shown = [...this.shown.filter(({ text }) => text !== notice.text), notice].slice(-MOST_SHOWN);
    if (!notice.failure && !notice.action) setTimeout(() => this.dismiss(notice), SHOWN_MS);
  }

  dismiss(notice: Notice): void {
    this.shown = this.shown.filter((other) => other !== notice);
  }

  /** Takes whatever was thrown. */
  fail(error: unknown): void {
    const problem = problemOf(error);
    this.show({ text: sentenceOf(problem), failure: true, action: appStepsFor(problem)[0] });
  }
}

export const notices = new Notices();
