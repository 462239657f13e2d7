import { groupBy } from '../../lib/group-by';
import { problemOf } from '../../model/problem';
import { appStepsFor, type Action } from '../shell/app-steps';
import { sentenceOf } from '../words/problems';

export interface Notice {
  text: string;
  /** Notices of one kind merge: the latest is shown, with a count of the others. The text, if not given. */
  kind?: string;
  /** A failure stays until it is dismissed, or its cause has gone. */
  failure?: boolean;
  /** Whether its cause is still there. It must read reactive state. */
  while?(): boolean;
  action?: Action;
}

const SHOWN_MS = 8000;
const kindOf = ({ kind, text }: Notice): string => kind ?? text;

/** Short messages that belong to no row. */
class Notices {
  #all: Notice[] = $state.raw([]);

  /** One for each kind, with how many others it stands for. */
  readonly shown = $derived(
    [...groupBy(this.#all, kindOf)].flatMap(([kind, alike]) =>
      alike.slice(-1).map((notice) => ({ kind, notice, others: alike.length - 1 })),
    ),
  );

  show(notice: Notice): void {
    this.#drop(({ text }) => text === notice.text);
    this.#all = [...this.#all, notice];
    if (!notice.failure && !notice.action)
      setTimeout(() => this.#drop((other) => other === notice), SHOWN_MS);
  }

  dismiss(notice: Notice): void {
    this.#drop((other) => kindOf(other) === kindOf(notice));
  }

  /** Drops those whose cause has gone. Runs as an effect. */
  prune(): void {
    this.#drop((notice) => notice.while?.() === false);
  }

  /** Takes whatever was thrown. */
  fail(error: unknown): void {
    const problem = problemOf(error);
    const [action] = appStepsFor(problem);
    this.show({ text: sentenceOf(problem), kind: problem.kind, failure: true, action });
  }

  #drop(gone: (notice: Notice) => boolean): void {
    if (this.#all.some(gone)) this.#all = this.#all.filter((notice) => !gone(notice));
  }
}

export const notices = new Notices();
