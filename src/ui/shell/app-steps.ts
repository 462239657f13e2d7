import type { Problem } from '../../model/problem';
import { view } from '../state/view.svelte';
import { explain } from '../words/problems';

export interface Action {
  label: string;
  run(): unknown;
}

/** The next steps that need no download, and so can stand beside any message. */
export const APP_STEPS = {
  settings: { label: 'Open settings', run: () => (view.settingsOpen = true) },
  reload: { label: 'Reload', run: () => location.reload() },
} satisfies Record<string, Action>;

export function appStepsFor(problem: Problem): Action[] {
  const { steps = [] } = explain(problem);
  return Object.entries(APP_STEPS).flatMap(([name, action]) =>
    steps.some((step) => step === name) ? action : [],
  );
}
