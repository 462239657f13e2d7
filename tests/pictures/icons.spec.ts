import { readFileSync } from 'node:fs';
import { test } from '../browser/support';

test('the PNG icons, from icon.svg', async ({ chromium }) => {
  const svg = readFileSync('public/icon.svg', 'utf8');
  // A maskable icon fills its square, and keeps its drawing inside the middle 80%.
  const maskable = svg
    .replace('viewBox="0 0 64 64"', 'viewBox="-6 -6 76 76"')
    .replace('width="64" height="64" rx="14"', 'x="-6" y="-6" width="76" height="76"');
  const page = await chromium.newPage();
  for (const [name, size, source] of [
    ['icon-128', 128, svg],
    ['icon-192', 192, svg],
    ['icon-512', 512, svg],
    ['icon-maskable', 512, maskable],
  ] as const) {
    await page.setViewportSize({ width: size, height: size });
    await page.setContent(`<style>body { margin: 0 } svg { display: block }</style>${source}`);
    await page.screenshot({ path: `public/${name}.png`, omitBackground: true });
  }
});
