import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCookieFile } from '../../../src/formats/logins/cookie-file';
import { parseNetrc } from '../../../src/formats/logins/netrc';
import { withLogins } from '../../../src/hosts/node/library/logins';
import { printable } from '../../../src/hosts/node/terminal/words';
import { ruleFor, withDefaults } from '../../../src/model/settings';
import { ruleHeaders } from '../../../src/net/rule-headers';
import { Files } from '../../servers/files';

test('a .netrc is read across lines, comments and macros', () => {
  const text = [
    'My logins',
    '# machine commented.example login no password no',
    'MACHINE Files.Example login ann password #1 # the first',
    'macdef init',
    'machine macro.example login no',
    '',
    'machine',
    '\tb.example account x user default',
    'password two words',
    'default login anonymous password ""',
  ];
  expect(parseNetrc(text.join('\r\n'))).toEqual({
    entries: [
      { machine: 'files.example', user: 'ann', password: '#1' },
      { machine: 'b.example', user: 'default', password: 'two' },
      { user: 'anonymous', password: '' },
    ],
    unread: [1, 9],
  });
});

test('any password can be quoted', () => {
  const isRead = (password: string) =>
    parseNetrc(`machine a login b password "${password.replace(/["\\]/g, '\\$&')}"`).entries[0]?.password ===
    password;
  fc.assert(fc.property(fc.string(), isRead), { seed: 1 });
});

test('a login goes to its machine, and the default only to origins that the user named', async () => {
  const files = new Files();
  const netrc = await files.write(
    'netrc',
    'machine a.example login a password 1\ndefault login d password 2',
  );
  const metalink = `<metalink xmlns="urn:ietf:params:xml:ns:metalink"><file name="f"><url>https://listed.example/f</url></file></metalink>`;
  const links = ['http://a.example/f', 'ftp://named.example/f', { name: 'f.meta4', text: metalink }];
  const options = await withLogins(links, { netrc: netrc.path, env: { HF_TOKEN: 't' }, settings: {} });
  await files.close();
  const sentTo = (url: string) =>
    ruleHeaders(ruleFor(withDefaults(options.settings), url), url).authorization;
  const [own, fallback] = ['a:1', 'd:2'].map((login) => `Basic ${btoa(login)}`);
  expect(['http://a.example/', 'https://a.example/', 'ftp://named.example/'].map(sentTo)).toEqual([
    own,
    own,
    fallback,
  ]);
  expect(sentTo('https://huggingface.co/a/b')).toBe('Bearer t');
  for (const url of [
    'http://a.example:81/',
    'https://listed.example/',
    'https://other.example/',
    'http://huggingface.co/',
  ])
    expect(sentTo(url), url).toBeUndefined();
});

test('a cookie file is read as curl, wget, Python and editors leave it', () => {
  const lines = [
    '# Netscape HTTP Cookie File',
    '',
    '#HttpOnly_.Example.org\tTRUE\t/\tTRUE\t2000000000\tsid\ta b=c',
    'example.org:8080\tFALSE\t/my files\tFALSE\t0\tempty\t',
    'example.org\tFALSE\t/\tFALSE\t\tpython\t1',
    'example.org  false  /  false  5.5  spaced  2 ',
    'sid=abc',
    'example.org\tFALSE\t/\tFALSE\t1\t\tnameless',
  ];
  const { cookies, unread } = parseCookieFile(lines.join('\r\n'), 10_000);
  expect(cookies).toMatchObject([
    { domain: 'example.org', hostOnly: false, secure: true, name: 'sid', value: 'a b=c', expiresAt: 2e12 },
    { domain: 'example.org', hostOnly: true, secure: false, path: '/my files', name: 'empty', value: '' },
    { name: 'python', value: '1' },
    { name: 'spaced', value: '2', expiresAt: 5500 },
    { name: '', value: 'nameless' },
  ]);
  expect(cookies.map(({ expiresAt }) => expiresAt > 10_000)).toEqual([true, true, true, false, false]);
  expect(unread).toEqual([7]);
});

test('printed text has no control code, and printed JSON keeps its meaning', () => {
  const text = fc.string({
    unit: fc.integer({ min: 0, max: 0xff }).map((code) => String.fromCharCode(code)),
  });
  const holds = (one: string) =>
    !/\p{Cc}/u.test(printable(one)) && JSON.parse(printable(JSON.stringify(one))) === one;
  fc.assert(fc.property(text, holds), { seed: 1 });
});
