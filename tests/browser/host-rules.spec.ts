import { hash } from 'node:crypto';
import { redirect, sendBytes, startScripted, type Script } from '../servers/scripted';
import { expect, KiB, MiB, mostAtOnce, seededBytes, sha256 } from './support';
import { test } from './support/shared-browser';
import { addRule, RELAY_TO_LOOPBACK, submit } from './support/hosts';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

const BYTES = seededBytes(3 * MiB);
const serveFile: Script = (request, response) => sendBytes(request, response, BYTES);
const basic = (login: string) => `Basic ${Buffer.from(login).toString('base64')}`;

for (const cors of [true, false]) {
  const route = cors ? 'directly' : 'relayed';

  test(`a 401 asks in place and carries on, and user:pass@host works, ${route}`, async ({
    app,
    files,
    nginx,
  }) => {
    const [first, second, third] = await Promise.all(
      ['first', 'second', 'third'].map((name) => files.random(name, MiB)),
    );
    const users = await files.write('users', `ann:{SHA}${hash('sha1', 'p@ss:wörd', 'base64')}\n`);
    const options = {
      cors: cors ? 'exposed' : 'none',
      server: `auth_basic files; auth_basic_user_file ${users.path};`,
    } as const;
    const [server, other] = [await nginx(options), await nginx(options)];

    await app.add([server.url(first!), server.url(second!).replace('//', '//ann:stale@')]);
    await app.row(second).until('blocked');
    await submit(app.row(first).item, { 'User name': 'ann', Password: 'p@ss:wörd' }, 'Sign in');
    await addRule(app, {
      Host: other.origin,
      Login: 'Name and password',
      'User name': 'ann',
      Password: 'wrong',
    });
    await app.add(other.url('fourth'));
    await expect(app.row('fourth').item).toContainText('not accepted');
    await app.add(other.url(third!).replace('//', `//ann:${encodeURIComponent('p@ss:wörd')}@`));
    for (const file of [first!, second!, third!]) expect(await app.row(file).save()).toBe(file.sha256);
  });

  test(`a login that is asked for after a redirect goes to the host that asked, ${route}`, async ({
    app,
    own,
  }) => {
    const guarded = await own(
      startScripted(
        (request, response, url) =>
          request.headers.authorization === basic('ann:secret')
            ? serveFile(request, response, url)
            : response.writeHead(401).end(),
        { cors },
      ),
    );
    const shortener = await own(
      startScripted((_, response) => redirect(response, `${guarded.origin}/a.bin`), { cors }),
    );
    await app.add(`${shortener.origin}/a.bin`);
    await expect(app.row().item).toContainText(`sent only to ${guarded.origin}`);
    await submit(app.row().item, { 'User name': 'ann', Password: 'secret' }, 'Sign in');
    expect(await app.row().save()).toBe(sha256(BYTES));
    expect(shortener.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test(`credentials follow no redirect to another origin, ${route}`, async ({ app, own }) => {
    const cdn = await own(startScripted(serveFile, { cors }));
    const start = () =>
      own(
        startScripted(
          (_, response, { pathname }) =>
            redirect(response, pathname.startsWith('/hop') ? cdn.origin + pathname : `/hop${pathname}`),
          { cors },
        ),
      );
    const [byToken, byHeader, byLink] = [await start(), await start(), await start()];
    await addRule(app, { Host: byToken.host, Login: 'Bearer token', Token: ' Bearer secret-1 ' });
    await addRule(app, { Host: byHeader.host, Headers: 'X-Api-Key: secret-2' });
    await app.add([
      `${byToken.origin}/1.bin?X-Amz-Signature=secret-4`,
      `${byHeader.origin}/2.bin`,
      `http://ann:secret-3@${byLink.host}/3.bin`,
    ]);
    for (const name of ['1.bin', '2.bin', '3.bin']) expect(await app.row(name).save()).toBe(sha256(BYTES));

    const secondHop = ({ requests }: typeof cdn) =>
      requests.findLast(({ path, method }) => method === 'GET' && path.startsWith('/hop'))!.headers;
    expect(secondHop(byToken).authorization).toBe('Bearer secret-1');
    expect(secondHop(byHeader)['x-api-key']).toBe('secret-2');
    expect(secondHop(byLink).authorization).toBe(basic('ann:secret-3'));
    expect(JSON.stringify(cdn.requests)).not.toMatch(/secret|authorization/i);
    for (const name of ['3.bin', '2.bin', '1.bin']) {
      await app.row(name).press('Details');
      const log = app.row(name).item.getByRole('group', { name: 'Log' });
      await expect(log).toContainText('206');
      await expect(log).not.toContainText('secret');
    }
    await expect(app.page.getByRole('group', { name: 'Log' })).toContainText('X-Amz-Signature=***');
  });
}

test('headers that a page may not set call for the relay, unless the rule forbids it', async ({
  app,
  own,
}) => {
  const [host, strict] = [
    await own(startScripted(serveFile, { cors: true })),
    await own(startScripted(serveFile)),
  ];
  await addRule(app, {
    Host: `${host.origin}/some/page`,
    Headers: 'Cookie: a=1\r\n\nREFERER : https://a.test/\nUser-Agent: Mine/1',
  });
  await addRule(app, { Host: strict.host, Relay: 'Never' });
  await app.add([`${host.origin}/a.bin`, `${strict.origin}/b.bin`]);
  expect(await app.row('a.bin').save()).toBe(sha256(BYTES));
  for (const { headers } of host.requests)
    expect(headers).toMatchObject({ cookie: 'a=1', referer: 'https://a.test/', 'user-agent': 'Mine/1' });
  await expect(app.row('b.bin').item).toContainText('allow the relay in your rule');
  expect(strict.requests.filter(({ headers }) => headers['user-agent']?.startsWith('KeepBytes'))).toEqual([]);
});

test('a fetch service gets the link and its own token, and none of the host’s credentials', async ({
  app,
  own,
}) => {
  const service = await own(startScripted(serveFile, { cors: true }));
  const host = await own(startScripted(serveFile));
  await addRule(app, { Host: service.host, Login: 'Bearer token', Token: 'for-service' });
  const login = { Login: 'Bearer token', Token: 'secret', Headers: 'X-Key: secret' };
  await addRule(app, { Host: host.host, ...login, 'Fetch service': `${service.origin}/get?u={url}` });
  await app.add(`http://ann:secret@${host.host}/a.bin?x=1&y=2`);
  expect(await app.row('a.bin').save()).toBe(sha256(BYTES));
  expect(host.requests).toEqual([]);
  expect(JSON.stringify(service.requests)).not.toContain('secret');
  for (const { path, headers } of service.requests) {
    expect(path).toBe(`/get?u=${encodeURIComponent(`${host.origin}/a.bin?x=1&y=2`)}`);
    expect(headers.authorization).toBe('Bearer for-service');
  }
});

test('a small reply with the rule’s text is an error, to retry or to ask about', async ({ app, own }) => {
  let busy = true;
  const script: Script = (request, response, { pathname }) => {
    if (pathname === '/small.txt') return sendBytes(request, response, 'all is well');
    return busy ? response.end('Sorry, QUOTA exceeded') : sendBytes(request, response, BYTES);
  };
  const [retried, asked] = [
    await own(startScripted(script, { cors: true })),
    await own(startScripted(script)),
  ];
  await addRule(app, { Host: retried.host, 'Text of an error page': 'Quota exceeded' });
  await addRule(app, {
    Host: asked.host,
    'Text of an error page': 'Quota exceeded',
    'On such a page': 'Ask me',
  });
  await app.add([`${retried.origin}/a.bin`, `${asked.origin}/b.bin`, `${asked.origin}/small.txt`]);
  await app.row('b.bin').until('blocked');
  for (const name of ['a.bin', 'b.bin']) await expect(app.row(name).item).toContainText('“Quota exceeded”');
  busy = false;
  await app.row('b.bin').press('Resume');
  for (const name of ['a.bin', 'b.bin']) expect(await app.row(name).save()).toBe(sha256(BYTES));
  expect(await app.row('small.txt').save()).toBe(sha256('all is well'));
});

test('a rule limits connections and spaces requests', async ({ app, files, nginx }) => {
  const [limited, spaced] = [await nginx({ rate: 2 * MiB }), await nginx()];
  await addRule(app, { Host: limited.origin, Connections: 2 });
  await addRule(app, { Host: spaced.origin, 'Seconds between requests': 0.5 });
  const large = await files.random('large.bin', 16 * MiB);
  const small = await Promise.all([1, 2, 3, 4, 5].map((number) => files.random(`small-${number}`, KiB)));
  await app.add([limited.url(large), ...small.map((file) => spaced.url(file))]);
  for (const file of [large, ...small]) await app.row(file).until('complete');
  expect(mostAtOnce(limited.requests())).toBe(2);
  const starts = spaced.requests().map(({ startedAt }) => startedAt);
  // Half of the gaps' sum, since a busy machine may hold the first request back.
  expect(Math.max(...starts) - Math.min(...starts)).toBeGreaterThan(1000);
});

test('the editor says what is wrong with a rule, and keeps what was typed', async ({ app }) => {
  await app.button('Settings').click();
  await app.button('Add host rule').click();
  const dialog = app.page.getByRole('dialog');
  for (const [values, message] of [
    [{ Host: '*.example.org' }, 'without wildcards'],
    [{ Host: 'Example.org', Headers: 'A: 1\nno colon' }, 'Header 2 is not'],
    [{ Headers: '', 'Fetch service': 'https://service.test/' }, 'with {url}'],
  ] as const) {
    await submit(dialog, values, 'Save rule');
    await expect(dialog.getByRole('alert')).toContainText(message);
  }
  await submit(dialog, { 'Fetch service': '', Connections: 3 }, 'Save rule');
  await expect(dialog).toContainText('example.org 3 connections');
  await app.button('Delete example.org').click();
  await expect(dialog).not.toContainText('example.org 3');
});
