// Runs faults through the built library, each with its own server and folder.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type * as api from '../../../src/hosts/node/library/api';
import { stage, type Fault } from '../../servers/faults';
import { startFaultServer } from '../../servers/faults-server';
import { removeFolder, scratchFolder } from '../../servers/files';
import { ROOT } from '../../servers/programs';
import { UNKNOWN_LENGTH_LIMIT } from './fault-run';

export interface Outcome {
  /** Of each run. A user runs a failed command again, so a failure gets a second. */
  results: api.FileResult[];
  /** `wrong` where any run left a file under a final name that is no version of the source. */
  verdict: 'right' | 'error' | 'wrong';
}

const AT_ONCE = 64;

export async function runInLibrary(faults: Fault[]): Promise<Outcome[]> {
  const { download }: typeof api = await import(
    pathToFileURL(path.join(ROOT, 'dist/server/library.js')).href
  );

  async function run(fault: Fault): Promise<Outcome> {
    const { file, next, behaviour } = stage(fault);
    const server = await startFaultServer(behaviour, { cors: 'none' });
    const dir = scratchFolder('fault');
    const settings = { unknownLengthLimit: UNKNOWN_LENGTH_LIMIT };
    const results: api.FileResult[] = [];
    const isVersion = (name: string) =>
      [file, next].some((one) => one.equals(readFileSync(path.resolve(dir, name))));
    try {
      while (results.length < 2) {
        const link = server.origin + (fault.path ?? '/file.bin');
        const [result] = await download(link, { dir, settings, giveUpAfter: 90, env: { HOME: dir } });
        results.push(result!);
        const named = readdirSync(dir).filter((name) => !/(\.part|\.keepbytes)$/.test(name));
        if (!named.every(isVersion)) return { results, verdict: 'wrong' };
        if (result!.state !== 'failed')
          return { results, verdict: existsSync(result!.path!) ? 'right' : 'wrong' };
      }
      return { results, verdict: 'error' };
    } finally {
      await Promise.all([server.close(), removeFolder(dir)]);
    }
  }

  const outcomes: Outcome[] = [];
  const queue = faults.entries();
  const work = async () => {
    for (const [index, fault] of queue) outcomes[index] = await run(fault);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return outcomes;
}
