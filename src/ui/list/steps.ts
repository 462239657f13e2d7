import type { Download } from '../../model/download';
import { keyOf } from '../../model/link';
import { send } from '../client/send';
import { saveDownload } from '../saving/save-download';
import { view } from '../state/view.svelte';
import { APP_STEPS } from '../shell/app-steps';
import type { Step } from '../words/problems';
import { startOver } from './discard';

/** The button for each next step that a problem can name. */
export const STEPS: Record<Step, { label: string; run(download: Download): unknown }> = {
  'replace-link': { label: 'Replace link', run: ({ url }) => (view.replacing = url) },
  'start-over': { label: 'Start over', run: (download) => startOver([download]) },
  compare: { label: 'Compare', run: ({ url }) => send('compare', { url }) },
  repair: { label: 'Repair', run: ({ url }) => send('repair', { url }) },
  accept: { label: 'Take it as it is', run: ({ url }) => send('overrule', { url }) },
  'keep-going': { label: 'Keep going', run: ({ url }) => send('overrule', { url }) },
  'keep-stored': { label: 'Keep this version', run: ({ url }) => send('overrule', { url }) },
  'save-anyway': { label: 'Save anyway', run: saveDownload },
  'open-link': { label: 'Open link', run: openLink },
  'start-now': { label: 'Start now', run: ({ url }) => send('startNow', { url }) },
  ...APP_STEPS,
};

function openLink({ url, sources }: Download): void {
  const link = keyOf(sources.find(({ replaced }) => !replaced)?.url ?? url);
  if (/^(https?|ftp):/.test(link)) open(link, '_blank', 'noopener,noreferrer');
}
