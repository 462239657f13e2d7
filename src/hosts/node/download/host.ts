import { mkdtempSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { version } from '../../../../package.json';
import { startService, type Service, type ServicePorts } from '../../../app/service/service';
import { DEFAULT_TUNING } from '../../../engine/tuning';
import { safePath } from '../../../formats/files/paths';
import { unusable } from '../../../formats/unusable';
import { MiB } from '../../../lib/bytes';
import { folded } from '../../../lib/folded';
import { localLocks } from '../../../lib/locks';
import type { Clock } from '../../../lib/waiting';
import { givenPathOf } from '../../../model/download';
import { withDefaults, type Settings } from '../../../model/settings';
import { parseAllowedHost, type AllowedHost } from '../../../net/node/address-rules';
import { createNodeNetwork } from '../../../net/node/router';
import { createSend } from '../../../net/send';
import type { Disk } from '../../../save/folder/disk';
import { digestOf, type Identity } from '../../../storage/disk/control-file';
import { diskFolder, type DiskFolder } from '../../../storage/disk/folder';
import { Parts } from '../../../storage/disk/parts';
import { attempt, makeFolders } from '../../../storage/disk/places';
import { DiskWritten } from '../../../storage/disk/written';
import type { Storage } from '../../../storage/storage';
import { createClock } from './clock';
import { createHasher } from './hasher';
import type { HostOptions } from './types';

/** Holds the partial files that are no file of the user's by themselves, such as a video's segments. */
export const INNER_PARTS = '.keepbytes-parts';

/** The service, on this process's network and one folder. */
export interface Host {
  service: Service;
  storage: Storage;
  clock: Clock;
  /** Absolute, as the user named it. */
  dir: string;
  folder: DiskFolder;
  disk: Omit<Disk, 'written'> & { written: DiskWritten };
  parts: Parts;
  /** By key. Only a download that has one can be continued by a later run. */
  identities: Map<string, Identity>;
  /** Folded. No partial file takes one of these. */
  wantedPaths: Set<string>;
  /** Whether requests have been waiting since the last call, and no reply has come. */
  isUnanswered(): boolean;
  /** The user gave this link, so its host may be private. */
  allow(link: string): void;
  /** Stops, and leaves what is unfinished for a later run. */
  close(): Promise<void>;
}

export async function openHost(
  options: HostOptions & { list?: boolean },
  listener: Partial<Pick<ServicePorts, 'changed' | 'removed' | 'news'>> = {},
): Promise<Host> {
  const settings = settingsOf(options);
  const network = createNodeNetwork({
    userAgent: `KeepBytes/${version}`,
    env: options.env ?? process.env,
    allowedHosts: (options.allowHosts ?? []).map(allowedHostOf),
  });
  for (const endpoint of [...Object.values(settings.endpoints), settings.s3.endpoint])
    network.allow(endpoint);

  const dir = resolve(options.dir ?? '');
  // A listing leaves the folder as it is, and needs no right to write there.
  const root = options.list ? mkdtempSync(join(tmpdir(), 'keepbytes-')) : madeFolder(dir);
  const [identities, wantedPaths] = [new Map<string, Identity>(), new Set<string>()];
  const parts = new Parts(root, {
    // Folder rules may go by the server's name or the date, and the next run would not know where to look.
    pathOf: (download) =>
      download.listed ? safePath(givenPathOf(download)) : `${INNER_PARTS}/${digestOf(download.key)}`,
    identityOf: ({ key }) => identities.get(key),
    isWanted: (path) => wantedPaths.has(folded(path)),
  });
  const { storage } = parts;
  await storage.commit({ settings });
  await storage.cookies.change([...(options.cookies ?? [])], []);
  const clock = createClock();
  const replies = { awaited: 0, hasCome: false };
  const service = await startService({
    news: () => undefined,
    ...listener,
    ...{ clock, storage, createHasher },
    // Each connection holds two chunks in memory.
    tuning: {
      ...DEFAULT_TUNING,
      chunk: 2 * MiB,
      hashesOnArrival: true,
      firstConnections: options.connections,
    },
    createSend(current, { cookies }) {
      const send = createSend(current, network.routerWith(cookies));
      return async (request) => {
        replies.awaited++;
        try {
          const reply = await send(request);
          replies.hasCome = true;
          return reply;
        } finally {
          replies.awaited--;
        }
      };
    },
  });
  const written = new DiskWritten(root);
  return {
    ...{ service, storage, clock, dir, parts, identities, wantedPaths },
    folder: diskFolder(root),
    disk: { written, locks: localLocks(), lastNumbers: new Map() },
    allow: network.allow,
    isUnanswered() {
      const { awaited, hasCome } = replies;
      replies.hasCome = false;
      return awaited > 0 && !hasCome;
    },
    async close() {
      await service.stop();
      network.close();
      clock.stop();
      await parts.close();
      await written.close();
      attempt(() => rmdirSync(join(root, INNER_PARTS)));
      if (options.list) rmSync(root, { recursive: true, force: true });
    },
  };
}

function settingsOf({ settings: given, connections, limitRate }: HostOptions): Settings {
  if (connections !== undefined && !(Number.isInteger(connections) && connections > 0))
    throw unusable('The number of connections must be a whole number above 0.');
  if (limitRate !== undefined && !(limitRate >= 0)) throw unusable('The speed limit must be 0 or more.');
  const settings = withDefaults(given);
  const connectionsPerHost = connections ?? settings.connectionsPerHost;
  return {
    ...settings,
    connectionsPerHost,
    // A small file takes one connection, so as many files run as a host may have connections.
    downloadsAtOnce: given?.downloadsAtOnce ?? Math.max(settings.downloadsAtOnce, connectionsPerHost),
    totalSpeedLimit: limitRate ?? settings.totalSpeedLimit,
  };
}

function allowedHostOf(text: string): AllowedHost {
  const host = parseAllowedHost(text);
  if (!host) throw unusable(`“${text}” is not a host. Give HOST or HOST:PORT.`);
  return host;
}

function madeFolder(dir: string): string {
  try {
    makeFolders(dir);
    return realpathSync.native(dir);
  } catch (error) {
    throw unusable(`The folder cannot be used (${(error as Error).message}).`);
  }
}
