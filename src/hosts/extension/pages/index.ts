import { start } from '../../../ui/start';
import App from '../../../ui/App.svelte';
import FailedDownloads from './FailedDownloads.svelte';
import { extensionHost } from './host';
import { runPageTask } from './page-task';
import TakeOverSettings from './TakeOverSettings.svelte';

start({ ...extensionHost, Settings: TakeOverSettings, Panel: FailedDownloads }, App);
void runPageTask();
