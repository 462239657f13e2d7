import { problemOf } from '../../model/problem';
import { sentenceOf } from '../words/problems';

export interface Notice {
  text: string;
  /** A failure stays until it is dismissed. */
  failure?: boolean;
  action?: { label: string; run(): unknown };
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
    this.show({ text: sentenceOf(problemOf(error)), failure: true });
  }
}

export const notices = new Notices();
