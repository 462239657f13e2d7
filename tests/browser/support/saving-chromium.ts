import { removeFolder, scratchFolder } from '../../servers/files';
import { BareChromium } from './bare-chromium';

/** Chromium with a real download folder, and its own default settings. With `allowsSeveral`, the user has answered its question about several downloads. */
export async function savingChromium({ allowsSeveral = false } = {}) {
  const downloads = scratchFolder('downloads');
  const bare = await BareChromium.launch([], {
    download: { default_directory: downloads },
    ...(allowsSeveral && { profile: { default_content_setting_values: { automatic_downloads: 1 } } }),
  });
  return { bare, downloads, close: () => bare.close().then(() => removeFolder(downloads)) };
}
