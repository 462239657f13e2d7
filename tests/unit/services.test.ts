// Drive and Zenodo, against stand-ins that answer as their clients' and servers' sources say.
import { expect, test } from 'vitest';
import type { FileRequest } from '../../src/engine/ports';
import { replyOf } from '../../src/engine/reply';
import { googleDrive } from '../../src/handlers/sites/google-drive';
import { zenodo } from '../../src/handlers/sites/zenodo';
import { DEFAULT_SETTINGS as settings } from '../../src/model/settings';

const [DRIVE, DOCS] = ['https://drive.google.com', 'https://docs.google.com'];
const entry = (link: string, name: string) => `<div class="flip-entry"><a href="${link}">${name}</a></div>`;
const LIST =
  entry(`${DRIVE}/file/d/A/view`, 'a.bin') +
  entry(`${DOCS}/drawings/d/B/edit`, 'Sketch') +
  entry(`${DOCS}/forms/d/e/C/viewform`, 'Survey');

function open(leadsTo: string) {
  const link = new URL(`${DRIVE}/open?id=ID`);
  const send = async ({ url }: FileRequest) => replyOf(new Response(LIST), url === link.href ? leadsTo : url);
  expect(googleDrive.matches!(link, settings)).toBe(true);
  return googleDrive.expand!(link, { send, settings });
}

test.each([
  [`${DRIVE}/file/d/ID/view?usp=drive_open`, `${DRIVE}/uc?export=download&id=ID`],
  [`${DOCS}/document/d/ID/edit`, `${DOCS}/document/d/ID/export?format=docx`],
  ['https://accounts.google.com/signin', `${DRIVE}/open?id=ID`],
])('an /open link that leads to %s is fetched from %s', async (leadsTo, url) => {
  expect(await open(leadsTo)).toEqual({ file: { url } });
});

test('an /open link may be a folder, whose Drawings and Forms are named as left out', async () => {
  expect(await open(`${DRIVE}/drive/folders/ID`)).toMatchObject({
    files: [{ path: 'a.bin' }],
    leftOut: [{ path: 'Sketch' }, { path: 'Survey' }],
  });
});

test('a Zenodo link’s token opens the record and its files, and stays out of the group’s id', async () => {
  const files = [{ key: 'a.csv', size: 1, checksum: '' }];
  const send = async ({ url }: FileRequest) =>
    replyOf(
      Response.json({ id: 7, metadata: { title: 'T' }, files: url.endsWith('?token=a.b') ? files : [] }),
      url,
    );
  const link = new URL('https://zenodo.org/records/7?preview=1&token=a.b');
  expect(await zenodo.expand!(link, { send, settings })).toMatchObject({
    id: 'https://zenodo.org/records/7',
    files: [{ url: 'https://zenodo.org/api/records/7/files/a.csv/content?token=a.b' }],
  });
});
