import path from 'node:path';
import { Nginx } from './nginx';
import { freePort, untilListening } from './ports';
import { ROOT, startProgram, type Program } from './programs';

/** The build under test. Global set-up makes a copy for each run, so a later build cannot disturb it. */
export function builtApp() {
  return process.env.KEEPBYTES_APP ?? path.join(ROOT, 'dist/app');
}

export function builtExtension() {
  return process.env.KEEPBYTES_EXTENSION ?? path.join(ROOT, 'dist/extension');
}

/** What serves the app. Its address stays the same across a restart, and so does the app's storage. */
export interface AppHost {
  url: string;
  /** Leads the group of the server's processes. */
  pid(): number;
  stop(): Promise<void>;
  restart(): Promise<void>;
  close(): Promise<void>;
}

/** The app on a static host, where there is no relay. */
export async function serveStatic(root = builtApp(), port = 0): Promise<AppHost> {
  const nginx = await Nginx.start({ root, port, cors: 'none' });
  return {
    url: `http://localhost:${nginx.port}/`,
    pid: () => nginx.pid,
    stop: () => nginx.stop(),
    restart: () => nginx.restart(),
    close: () => nginx.close(),
  };
}

/** The real `keepbytes` command, relay included. */
export async function serveKeepbytes(
  flags: string[] = [],
  env: NodeJS.ProcessEnv = {},
  cwd = ROOT,
  port = 0,
): Promise<AppHost> {
  port ||= await freePort();
  const args = ['dist/server/keepbytes.js', '--no-open', '--port', String(port), ...flags];
  const unproxied = Object.entries(process.env).filter(([name]) => !/^(https?|no)_proxy$/i.test(name));
  let server: Program | undefined;
  const stop = async () => server?.stop();
  const restart = async () => {
    await stop();
    server = startProgram(process.execPath, args, { cwd, env: { ...Object.fromEntries(unproxied), ...env } });
    await untilListening(server, port);
  };
  await restart();
  // Where Chromium lands from the address that the command prints.
  return { url: `http://127.0.0.1:${port}/`, pid: () => server!.pid, stop, restart, close: stop };
}
