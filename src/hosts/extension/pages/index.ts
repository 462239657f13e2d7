import { start } from '../../../ui/start';
import App from '../../../ui/App.svelte';
import FailedDownloads from './FailedDownloads.svelte';
import FileButtons from './FileButtons.svelte';
import { findInTab } from './find-in-tab';
import { extensionHost } from './host';
import MoreAboutRow from './MoreAboutRow.svelte';
import { takePageTasks } from './page-task';
import TakeOverSettings from './TakeOverSettings.svelte';

start(
  {
    ...extensionHost,
    findInTab,
    Settings: TakeOverSettings,
    Panel: FailedDownloads,
    FileButtons,
    MoreButtons: MoreAboutRow,
  },
  App,
);
takePageTasks();
