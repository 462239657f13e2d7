export type Browser = 'chromium' | 'firefox';

/** docs/reference/extension.md gives the reason for each. */
const PERMISSIONS = [
  'alarms',
  'contextMenus',
  'cookies',
  'declarativeNetRequestWithHostAccess',
  'downloads',
  'downloads.open',
  'notifications',
  'scripting',
  'storage',
  'unlimitedStorage',
  'webRequest',
];

const ICONS = { 128: 'icon-128.png', 192: 'icon-192.png', 512: 'icon-512.png' };

const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; media-src 'self' blob:; frame-src 'self'; connect-src http: https: ws: data: blob:; base-uri 'none'; form-action 'none'";

/** An unpacked folder serves both browsers, each of which passes over the other's keys. A store gets only its own. */
export function manifestFor(version: string, browsers: readonly Browser[]): object {
  const [chromium, firefox] = [browsers.includes('chromium'), browsers.includes('firefox')];
  return {
    manifest_version: 3,
    name: 'KeepBytes',
    version,
    description: 'A download manager: resumable, verified, and never from zero.',
    icons: ICONS,
    action: { default_popup: 'popup.html', default_icon: ICONS },
    options_ui: { page: 'index.html', open_in_tab: true },
    background: {
      ...(chromium && { service_worker: 'background.js' }),
      ...(firefox && { scripts: ['background.js'] }),
    },
    permissions: chromium ? [...PERMISSIONS, 'offscreen'] : PERMISSIONS,
    host_permissions: ['http://*/*', 'https://*/*'],
    incognito: 'not_allowed',
    content_security_policy: { extension_pages: POLICY },
    ...(chromium && { minimum_chrome_version: '126' }),
    ...(firefox && {
      browser_specific_settings: {
        gecko: {
          id: 'keepbytes@keepbytes',
          strict_min_version: '142.0',
          data_collection_permissions: { required: ['none'] },
        },
      },
    }),
  };
}
