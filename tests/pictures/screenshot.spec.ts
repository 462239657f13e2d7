import { KiB, test } from '../browser/support';
import { fillList } from '../browser/support/scene';

test.use({ launch: { viewport: { width: 1280, height: 760 }, deviceScaleFactor: 2 } });

/** The app carries these for Help, so they are drawn at the smaller scale. */
const forGuide = (name: string) => ({ path: `docs/guide/pictures/${name}.png`, scale: 'css' as const });

test('the pictures in the README and the guide', async ({
  appHost,
  chromium,
  files,
  link,
  nginx,
  openApp,
}) => {
  // As a new user sees it, who has agreed to Keep my downloads.
  const session = await chromium.context.browser()!.newBrowserCDPSession();
  await session.send('Browser.grantPermissions', { permissions: ['durableStorage'] });
  const app = await openApp(appHost.url.replace('localhost', '127.0.0.1'));
  const server = await nginx();
  const earlier = ['annual-report.pdf', 'interview-03.flac', 'harbour-at-dawn.jpg'];
  for (const [index, name] of earlier.entries()) {
    await app.add(server.url(await files.random(name, (index + 2) * 870 * KiB)));
    await app.row(name).save();
  }
  const { running } = await fillList(app, files, server, link, 6);
  await app.row(running).untilStored(running.size / 6, 120_000);
  await app.page.mouse.click(0, 0);
  await app.page.screenshot({ path: 'docs/screenshot.png' });

  await app.page.setViewportSize({ width: 800, height: 760 });
  await app.page.getByRole('list', { name: 'Downloads' }).screenshot(forGuide('list'));

  const names = ['README.md', 'config.json', 'model.onnx', 'tokenizer.json', 'vocabulary.txt'];
  const links = names.map((name) => `<a href="${name}">${name}</a>`).join('\n');
  await files.write('translator/index.html', `<title>Index of /translator/</title><pre>${links}</pre>`);
  await app.add(server.url('translator/'));
  await app.page.getByRole('checkbox', { name: 'model.onnx' }).uncheck();
  await app.page.getByRole('dialog').screenshot(forGuide('picker'));
});
