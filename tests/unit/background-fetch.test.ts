import { expect, test } from 'vitest';
import { newDownload } from '../../src/engine/commands/new-download';
import { backgroundLinkOf } from '../../src/model/background-fetch';
import { DEFAULT_SETTINGS } from '../../src/model/settings';

const url = 'https://a.test/f';
const [MIRROR, SIGNED] = ['https://b.test/f', 'https://b.test/f?jwt=1'];

test.each([
  [{ route: 'direct', resolvedUrl: MIRROR }, MIRROR],
  [{ route: 'direct', resolvedUrl: SIGNED }, url],
  [{ route: 'direct', resolvesAnew: true }, url],
  [{ route: 'relay' }, url],
  [{ route: 'relay', resolvedUrl: MIRROR }, MIRROR],
  [{ route: 'relay', resolvedUrl: SIGNED }, undefined],
  [{ route: 'relay', resolvesAnew: true }, undefined],
] as const)('only a link that will last is handed to the browser: %j', (source, link) => {
  const { download } = newDownload({ url, size: 9 }, { listed: true, groups: [], order: 0, addedAt: 0 });
  const sources = [{ url, ranges: 'parallel' as const, ...source }];
  expect(backgroundLinkOf({ ...download, sources }, DEFAULT_SETTINGS)).toBe(link);
});
