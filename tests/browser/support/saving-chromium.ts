import { removeFolder, scratchFolder } from '../../servers/files';
import { BareChromium } from './bare-chromium';

/** Chromium with a real download folder, and its own default settings. */
export async function savingChromium() {
  const downloads = scratchFolder('downloads');
  const bare = await BareChromium.launch([], { download: { default_directory: downloads } });
  return { bare, downloads, close: () => bare.close().then(() => removeFolder(downloads)) };
}
