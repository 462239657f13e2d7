import { createHash } from 'node:crypto';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from './files';
import { freePort, untilListening } from './ports';
import { program, startProgram } from './programs';

const MODULES = 'mpm_event authn_core authn_file authz_core authz_user auth_digest'.split(' ');

/** A real Apache that serves `files` only to a Digest login, under nonces that go stale after a second. */
export async function startDigestApache(files: Record<string, Uint8Array>, user: string, password: string) {
  const folder = scratchFolder('apache');
  const port = await freePort();
  // Started by root, it reads as another user.
  chmodSync(folder, 0o755);
  const secret = createHash('md5').update(`${user}:files:${password}`).digest('hex');
  const configuration = `ServerName 127.0.0.1
    Listen 127.0.0.1:${port}
    ${MODULES.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join('\n')}
    User nobody
    Group nogroup
    DefaultRuntimeDir ${folder}
    PidFile pid
    ErrorLog /dev/null
    CustomLog log "%{Authorization}i"
    DocumentRoot ${folder}
    <Location />
      AuthType Digest
      AuthName files
      AuthUserFile users
      AuthDigestNonceLifetime 1
      Require valid-user
    </Location>`;
  for (const [name, content] of Object.entries({
    ...files,
    users: `${user}:files:${secret}\n`,
    configuration,
  }))
    writeFileSync(path.join(folder, name), content);
  const server = startProgram(program('apache2'), ['-d', folder, '-f', 'configuration', '-DFOREGROUND']);
  await untilListening(server, port);
  return {
    origin: `http://127.0.0.1:${port}`,
    /** The kinds of Authorization header that it has seen; `-` is none. */
    schemes: () => new Set(readFileSync(path.join(folder, 'log'), 'utf8').match(/^\S+/gm)),
    async close() {
      await server.stop('SIGTERM');
      await removeFolder(folder);
    },
  };
}
