import { cpSync } from 'node:fs';
import path from 'node:path';
import { builtApp } from '../servers/app';
import { freePort, untilListening } from '../servers/ports';
import { program, startProgram } from '../servers/programs';
import { expect, MiB, test } from './support';
import { exampleIn } from './support/docs';

test('the manual’s nginx and Caddy examples serve an app that works', async ({
  files,
  nginx,
  openApp,
  own,
}) => {
  const www = path.join(files.root, 'www');
  cpSync(builtApp(), path.join(www, 'keepbytes'), { recursive: true });
  const example = (language: string) => exampleIn('reference/relay.md', language).replace('/srv/www', www);

  const nginxHost = await nginx({ cors: 'none', server: example('nginx') });
  const port = await freePort();
  // A plain-http address, so that Caddy asks nobody for a certificate.
  const site = example('caddyfile').replace('downloads.example.org', `http://localhost:${port}`);
  const caddyfile = await files.write(
    'Caddyfile',
    `{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}\n${site}`,
  );
  const caddy = startProgram(program('caddy'), ['run', '--config', caddyfile.path], {
    env: { HOME: files.root },
  });
  await own({ close: caddy.stop });
  await untilListening(caddy, port);

  const file = await files.random('disk.img', MiB);
  const source = await nginx();
  for (const url of [nginxHost.url('keepbytes/'), `http://localhost:${port}/keepbytes/`]) {
    const app = await openApp(url);
    await app.add(source.url(file));
    expect(await app.row(file).save()).toBe(file.sha256);
    const { headers } = await fetch(new URL('sw.js', url));
    expect(headers.get('cache-control')).toBe('no-cache');
    expect(headers.get('content-security-policy')).toBe("frame-ancestors 'none'");
  }
});
