import { existsSync } from 'node:fs';
import { join } from 'node:path';
import open from 'open';
import { version } from '../../../package.json';
import { browse } from './browse';
import { parseFlags, USAGE, type Flags } from './flags';
import { announceKey, loadKey } from './pairing';
import { startServer } from './server';

async function serve(flags: Flags): Promise<void> {
  const appFolder = join(import.meta.dirname, '../app');
  if (!existsSync(join(appFolder, 'index.html'))) throw new Error('The app is not built. Run: npm run build');
  const { publicUrl: url } = flags;
  const pairing = url === undefined ? undefined : { url, key: loadKey(flags.newKey) };
  const published = pairing && { ...pairing, key: pairing.key.text };
  const port = await startServer({ ...flags, published, appFolder, userAgent: `KeepBytes/${version}` }).catch(
    (error: NodeJS.ErrnoException) => {
      throw explainListenError(error, flags.port);
    },
  );
  if (pairing) announceKey(pairing.url, pairing.key);
  await announce('KeepBytes is running at', `http://localhost:${port}/`, flags);
}

async function announce(words: string, address: string, flags: Flags): Promise<void> {
  console.log(`${words} ${address}`);
  if (flags.open) await open(address).catch(() => console.log('Open that address in your browser.'));
}

function explainListenError(error: NodeJS.ErrnoException, port: number): Error {
  if (error.code === 'EACCES')
    return new Error(`Port ${port} needs administrator rights. Choose a higher one.`);
  if (error.code !== 'EADDRINUSE') return error;
  return new Error(
    `Port ${port} is already in use. If KeepBytes is running there, use that one, or stop it and start again.\n` +
      'The browser keeps downloads per port, so another --port starts with an empty list.',
  );
}

/** The command without `get` or `reap`. */
export async function runServer(args: string[]): Promise<void> {
  if (args[0] && !args[0].startsWith('-')) {
    console.error('keepbytes: The commands are get and reap.\nSee keepbytes --help.');
    process.exit(2);
  }
  try {
    const flags = parseFlags(args);
    if (flags.help) console.log(USAGE);
    else if (flags.version) console.log(version);
    else if (flags.pair && flags.publicUrl) announceKey(flags.publicUrl, loadKey(false), true);
    else if (flags.browse === undefined) await serve(flags);
    else
      for (const address of await browse(flags.browse, flags.port))
        await announce('The site is served, read-only, at', address, flags);
  } catch (error) {
    console.error(`keepbytes: ${(error as Error).message}\nSee keepbytes --help.`);
    process.exit(1);
  }
}
