import { test } from '../browser/support';
import { fillList } from '../browser/support/scene';

test.use({ launch: { viewport: { width: 920, height: 760 }, deviceScaleFactor: 2 } });

test('the screenshot in the README', async ({ appHost, chromium, files, link, nginx, openApp }) => {
  // As a new user sees it, who has agreed to Keep my downloads.
  const session = await chromium.context.browser()!.newBrowserCDPSession();
  await session.send('Browser.grantPermissions', { permissions: ['durableStorage'] });
  const app = await openApp(appHost.url.replace('localhost', '127.0.0.1'));
  const { running } = await fillList(app, files, await nginx(), link, 6);
  await app.row(running).untilStored(running.size / 6, 120_000);
  await app.page.mouse.click(0, 0);
  await app.page.screenshot({ path: 'docs/screenshot.png', fullPage: true });
});
