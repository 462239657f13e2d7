import type { EngineCommands, Performers } from '../../model/command';
import type { Download } from '../../model/download';
import type { HostAnswer } from '../../model/jobs/listing';
import { problemOf } from '../../model/problem';
import { isFinished } from '../../model/status';
import type { Context } from '../context';
import { sample } from '../verify/sample';
import type { Parts } from './parts';

export function askingCommands({ context, tasks }: Parts): Performers<Pick<EngineCommands, 'askHost'>> {
  return {
    askHost: async ({ keys }) =>
      Promise.all(
        (await tasks.current(keys)).map((download) => (download ? ask(context, download) : 'unknown')),
      ),
  };
}

async function ask(context: Context, download: Download): Promise<HostAnswer> {
  const { sources, version, total, status } = download;
  const source = sources.find(({ replaced }) => !replaced);
  if (!source) return 'unknown';
  const known = { ...download, totalConfirmed: total !== undefined };
  const range = { start: 0, end: context.tuning.overlap };
  try {
    const { reply } = await sample(context, known, source, range, new AbortController().signal);
    const [stored, now] = version?.etag
      ? [version.etag, reply.header('etag')]
      : [version?.lastModified, reply.header('last-modified')];
    return isFinished(status.state) && stored !== undefined && stored === now ? 'same' : 'unknown';
  } catch (error) {
    const { kind } = problemOf(error);
    if (kind === 'changed') return 'changed';
    return kind === 'forbidden' || kind === 'login-needed' ? 'refused' : 'unknown';
  }
}
