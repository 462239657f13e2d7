import { mount, type Component } from 'svelte';
import './app.css';
import { ProblemError } from '../model/problem';
import { setHost, type PageHost } from './client/host';
import { on } from './client/send';
import { inWords } from './client/wording';
import { SAVING_NOTICES } from './saving/wording';
import { pressControlsOnce } from './shell/presses';
import { notices } from './state/notices.svelte';

export function start(host: PageHost, Page: Component): void {
  setHost(host);
  // Buttons send their commands without catching, and no refusal may pass in silence.
  addEventListener('unhandledrejection', ({ reason }) => notices.fail(reason));
  // Nor may a part of the page that failed to draw. A `ResizeObserver` that was merely put off has no `error`.
  addEventListener('error', ({ error }) => error && notices.fail(error));
  on('notice', ({ notice }) =>
    notice.kind === 'problem'
      ? notices.fail(new ProblemError(notice.problem))
      : [inWords(SAVING_NOTICES, notice)].flat().forEach((one) => notices.show(one)),
  );

  pressControlsOnce();
  mount(Page, { target: document.body });
}
