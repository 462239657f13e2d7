// Real servers that show a folder: by an index page, by WebDAV, or both.
import { chmodSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from './files';
import { freePort, untilListening } from './ports';
import { program, startProgram } from './programs';

type Command = (root: string, port: number, scratch: string) => string[];

function apache(modules: string[], directives: string): Command {
  return (root, port, scratch) => {
    const loaded = ['mpm_event', 'authz_core', 'dir', ...modules].map(
      (name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`,
    );
    const config = `${loaded.join('\n')}
      ServerName 127.0.0.1
      Listen 127.0.0.1:${port}
      PidFile ${scratch}/pid
      ErrorLog ${scratch}/errors
      User nobody
      Group nogroup
      DocumentRoot ${root}
      <Directory ${root}>
        ${directives}
      </Directory>\n`;
    writeFileSync(path.join(scratch, 'config'), config);
    // Started by root, it reads files as nobody.
    chmodSync(root, 0o755);
    return ['apache2', '-d', scratch, '-f', path.join(scratch, 'config'), '-DFOREGROUND'];
  };
}

const COMMANDS = {
  apache: apache(['autoindex'], 'Options +Indexes\nIndexOptions FancyIndexing'),
  'apache-dav': apache(['dav', 'dav_fs'], 'Dav On'),
  caddy: (root, port) => [
    'caddy',
    'file-server',
    '--browse',
    '--root',
    root,
    '--listen',
    `127.0.0.1:${port}`,
  ],
  python: (root, port) => ['python3', '-m', 'http.server', '-b', '127.0.0.1', '-d', root, `${port}`],
  /** Asks for the login `me` with `secret`. */
  rclone: (root, port) =>
    `rclone serve webdav ${root} --addr 127.0.0.1:${port} --user me --pass secret`.split(' '),
} satisfies Record<string, Command>;

export async function startFolderServer(kind: keyof typeof COMMANDS, root: string) {
  const scratch = scratchFolder(kind);
  const port = await freePort();
  const [name, ...args] = COMMANDS[kind](root, port, scratch);
  const env = { ...process.env, XDG_CONFIG_HOME: scratch, XDG_DATA_HOME: scratch, XDG_CACHE_HOME: scratch };
  const server = startProgram(program(name!), args, { env });
  await untilListening(server, port);
  return {
    origin: `http://127.0.0.1:${port}`,
    async close() {
      await server.stop();
      await removeFolder(scratch);
    },
  };
}
