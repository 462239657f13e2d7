import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileNameOf } from '../../../src/formats/files/file-name';
import {
  linkToShare,
  mistypedToShare,
  textToShare,
  withoutKeysOf,
  withoutKnownSecrets,
  withoutPossibleSecrets,
  withoutSecrets,
} from '../../../src/formats/links/link-secrets';
import { maskedOf } from '../../../src/model/link';

const H = 'https://h.test';

test('a key at the end of a path is masked, and a file’s name is not', () => {
  expect(linkToShare('https://h.test/s/Xk3pQ9aB7cD2eF5gH8')).toBe('https://h.test/s/***');
  expect(linkToShare('https://h.test/s/Xk3pQ9aB7cD2eF5gH8.zip')).toBe(
    'https://h.test/s/Xk3pQ9aB7cD2eF5gH8.zip',
  );
});

test.each([
  ';jsessionid=hush',
  ';JSESSIONID=hush.node1?PHPSESSID=hush',
  '%3Bjsessionid=hush',
  '&token=hush',
  '?tempauth=hush',
  '?subscription-key=hush',
  '?__gda__=hush',
  '?next=https%3A%2F%2Fo.test%2F%3Ftoken%3Dhush',
  '?anything=hush0a1b2c3d4e5f6g7h8',
  '?hush0a1b2c3d4e5f6g7h8==',
])('%s reaches no name, log or export', (secret) => {
  const link = `https://me:hush@h.test/a.pdf${secret}#hush`;
  expect(fileNameOf(link)).toBe('a.pdf');
  expect(withoutSecrets(link)).toBe(`${H}/a.pdf`);
  for (const text of [maskedOf(link), linkToShare(link), textToShare(`Found in ${link} today`)])
    expect(text).toMatch(/^(?!.*hush).*h\.test\/a\.pdf/);
});

test('what is shared keeps only what is known to be harmless', () => {
  const commit = 'ab12'.repeat(10);
  expect(linkToShare(`${H}/(S(lit3py55t21z5v55vlm25s55))/${commit}/get?id=7&zz=abc&n=2&format=csv`)).toBe(
    `${H}/***/${commit}/get?id=7&zz=***&n=2&format=csv`,
  );
  expect(linkToShare(`${H}/Meta-Llama-3-8B-Instruct/a.bin`)).toBe(`${H}/Meta-Llama-3-8B-Instruct/a.bin`);
});

test.each(['token=hush', 'exp=1~acl=%2F~hmac=hush', '5ec2e7aa-1111-4222-8333-444455556666'])(
  'the folder %s is not shared',
  (folder) => {
    expect(linkToShare(`${H}/${folder}/year=2020/a.bin`)).toBe(`${H}/***/year=2020/a.bin`);
    expect(maskedOf(`${H}/${folder}/a.bin`)).toBe(`${H}/***/a.bin`);
  },
);

test('a link without secrets is exported as it is written', () => {
  const link = `${H}/a;year=2020.csv?station=K%20X&q=a+b&id=0a1b2c3d4e5f6g7h8i9j&flag&e=`;
  expect(withoutSecrets(link)).toBe(link);
  expect(withoutSecrets(`${link}&sig=1`)).toBe(link);
});

test('a log shows no value, under any name', () => {
  expect(textToShare('Found in ./a.iso;sid=HUSH.sha256')).toBe('Found in ./a.iso;sid=***');
  fc.assert(
    fc.property(
      fc.stringMatching(/^[a-z_-]{1,12}$/),
      fc.constantFrom('?', ';', '?a=1&'),
      (name, mark) => !maskedOf(`${H}/a${mark}${name}=HUSH`).includes('HUSH'),
    ),
    { seed: 1 },
  );
});

test.each([
  'get?article=10234',
  'view.php?article=upgrading',
  'get?series=GSE12345&station=KJFK&day=2024-01-31',
  'viewtopic.php?t=48213',
  'list?user=bob&p=2',
  'flag?code=US',
  'd.bin?key=chapter1',
  'get?key=reports%2Fmay.pdf',
  'rec/550e8400-e29b-41d4-a716-446655440000/h.bin',
])('the ordinary %s stays in every export', (rest) => {
  for (const shown of [linkToShare, withoutPossibleSecrets, withoutKnownSecrets])
    expect(shown(`${H}/${rest}`)).toBe(`${H}/${rest}`);
});

test.each([
  ['code=hush', ''],
  ['id=7&access_code=482913', '?id=7'],
  ['user=bob&p=hush', '?user=bob'],
  ['login=bob&pswd=hush', '?login=bob'],
  ['invite=hush', ''],
  ['key=hunter2', ''],
  ['x=a8Kq2mZ7', ''],
])('%s is neither in an exported queue nor in results', (query, left) => {
  expect(withoutPossibleSecrets(`${H}/a.zip?${query}`)).toBe(`${H}/a.zip${left}`);
  expect(linkToShare(`${H}/a.zip?${query}`)).toBe(`${H}/a.zip?${query.replace(/[^=]+$/, '***')}`);
});

test('a site’s own link loses only what is a secret by its name', () => {
  const link = `${H}/posts/5ec2e7aa-1111-4222-8333-444455556666/?rev2=0a1b2c3d4e5f6g7h8i9j&code=intro`;
  expect(withoutKnownSecrets(`${link}&token=hush&PHPSESSID=hush`)).toBe(link);
});

test('a link’s key is masked in a path that was made from it', () => {
  const links = [`${H}/s/Xk3pQ9aB7cD2eF5gH8?zz=report&code=hush%20hush`];
  expect(withoutKeysOf(links)('report/hush hush/Xk3pQ9aB7cD2eF5gH8 (2)')).toBe('report/***/*** (2)');
});

test.each([
  ['https//h.test/a b.zip?id=7&token=hush', 'https//h.test/a b.zip?id=7&token=***'],
  ['http://me:hush@h .test/a.zip', 'http://h .test/a.zip'],
  ['htp://me:hush@h.test/Xk3pQ9aB7cD2eF5gH8/a.zip', 'htp://h.test/***/a.zip'],
  ['Cookie: a=hush', 'Cookie: ***'],
  ['report.zip', 'report.zip'],
])('the mistyped %s is shared as %s', (typed, shared) => expect(mistypedToShare(typed)).toBe(shared));
