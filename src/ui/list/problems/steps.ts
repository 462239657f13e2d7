import type { Download } from '../../../model/download';
import { currentLink } from '../../../model/sources';
import { heldOf } from '../../../model/sharing';
import { send } from '../../client/send';
import { saveDownload } from '../../saving/save';
import { notices } from '../../state/notices.svelte';
import { view } from '../../state/view.svelte';
import { APP_STEPS } from '../../shell/app-steps';
import { courses } from '../../video/course.svelte';
import type { Step } from '../../words/problems';
import { startOver } from '../actions/discard';

/** The button for each next step that a problem can name. */
export const STEPS: Record<Step, { label: string; run(download: Download): unknown }> = {
  'replace-link': { label: 'Replace link', run: ({ key }) => (view.replacing = key) },
  'start-over': { label: 'Start over', run: (download) => startOver([download]) },
  compare: { label: 'Compare', run: (download) => send('compare', heldOf(download)) },
  repair: { label: 'Repair', run: (download) => send('repair', heldOf(download)) },
  accept: { label: 'Take it as it is', run: (download) => send('overrule', heldOf(download)) },
  'save-page': { label: 'Save the page', run: (download) => send('overrule', heldOf(download)) },
  'keep-going': { label: 'Keep going', run: (download) => send('overrule', heldOf(download)) },
  'keep-stored': { label: 'Keep this version', run: (download) => send('overrule', heldOf(download)) },
  'save-anyway': { label: 'Save anyway', run: (download) => saveDownload(download) },
  'open-link': { label: 'Open link', run: openLink },
  'browser-download': { label: 'Let the browser download it', run: leaveToBrowser },
  'pick-files': {
    label: 'Pick files',
    run: ({ key }) => send('offerFromRow', { key }),
  },
  'pick-videos': {
    label: 'Videos from the linked pages',
    run(download) {
      const { key, given } = download;
      courses.asked = { link: currentLink(download), fromRow: { key, given } };
    },
  },
  'start-now': { label: 'Start now', run: ({ key }) => send('startNow', { key }) },
  ...APP_STEPS,
};

function openLink(download: Download): void {
  const { url } = currentLink(download);
  if (/^(https?|ftp):/.test(url)) open(url, '_blank', 'noopener,noreferrer');
}

/** A page cannot make the browser save another site's file, but the browser saves whatever it cannot show. */
function leaveToBrowser(download: Download): void {
  openLink(download);
  notices.show({
    text: 'The link is open in a new tab. If the file is shown there, save it from the browser’s menu.',
  });
}
