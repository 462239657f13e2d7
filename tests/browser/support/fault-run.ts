// Runs many faults side by side in one browser, each on its own port, and notes what became of each.
import { expect } from '@playwright/test';
import { setTimeout as sleep } from 'node:timers/promises';
import { storedBytes, type Download } from '../../../src/model/download';
import { serveKeepbytes, serveStatic } from '../../servers/app';
import { stage, type Fault, type Sight } from '../../servers/faults';
import { MIDWAY } from '../../servers/faults-behaviour';
import { sentWithin, startFaultServer, type Cors, type Exchange } from '../../servers/faults-server';
import { MiB, sha256 } from '../../servers/files';
import { App } from './app';
import { Chromium } from './chromium';
import { ExtendedChromium } from './extension';
import {
  command,
  engineLog,
  keepRelayLocal,
  storedChunks,
  storedDownloads,
  type StoredChunk,
} from './inspect';

export interface Observation {
  /** What the row showed once it had settled. */
  state: string | null;
  proof: string | null;
  buttons: string[];
  name: string;
  problem?: string;
  /** The saved file, or else each stored chunk within the source's length, equals one version of the source. */
  right: boolean;
  stored: number;
  mostStored: number;
  /** Bytes of the file that the server sent in its first reply. */
  sentAtFirst: number;
  /** Of the bytes that had arrived well before the fault began, the share that was sent again. */
  refetched: number;
  copiesSent: number;
  /** From the first 429 to the next request that was not already on its way. */
  waitedMs?: number;
  story: string;
}

export const UNKNOWN_LENGTH_LIMIT = 9 * MiB;

const CORS: Record<Sight | 'extension', Cors> = {
  extension: 'none',
  exposed: 'exposed',
  hidden: 'hidden',
  relayed: 'none',
};
const SETTLE_MS = 120_000;

/** The app under test, and how its finished files reach a disk. */
interface Subject {
  app: App;
  /** The SHA-256 of each saved file, by name. */
  saveAll(): Promise<Record<string, string>>;
  close(): Promise<unknown>;
}

async function openWebApp(sight: Sight): Promise<Subject> {
  const host = await (sight === 'relayed' ? serveKeepbytes(['--allow-host', '127.0.0.1']) : serveStatic());
  const chromium = await Chromium.launch();
  const app = await App.open(await chromium.newPage(), host.url);
  await keepRelayLocal(app.page);
  return { app, saveAll: () => saveAll(app), close: () => Promise.all([chromium.close(), host.close()]) };
}

async function openExtension(): Promise<Subject> {
  const browser = await ExtendedChromium.launch();
  return {
    app: await browser.openApp(),
    saveAll: async () => browser.hashes(),
    close: () => browser.close(),
  };
}

/** The extension sees every header of a server that has no CORS, as a page does where they are exposed. */
export async function runFaults(
  faults: Fault[],
  way: Sight | 'extension',
): Promise<Record<string, Observation>> {
  const subject = await (way === 'extension' ? openExtension() : openWebApp(way));
  const { app } = subject;
  const finished = way === 'extension' ? 'saved' : 'complete';
  const mostStored = new Map<string, number>();
  const cases = await Promise.all(
    faults.map(async (fault, index) => {
      const { file, next, behaviour } = stage(fault);
      const server = await startFaultServer(behaviour, { cors: CORS[way] });
      const path = fault.path ?? '/file.bin';
      const url = server.origin + (fault.extension ? path : `/${index}-${path.slice(1)}`);
      const early = Math.floor((file.length * MIDWAY) / 5);
      server.beforeCut = async () => {
        // Some faults keep every byte from being stored, so this gives up in the end.
        for (const until = Date.now() + 12_000; Date.now() < until && (mostStored.get(url) ?? 0) < early;)
          await sleep(100);
      };
      return { fault, versions: [file, next], server, url, early };
    }),
  );
  try {
    // A direct try that fails first would use up the part of the file that comes before the fault.
    const hostRules = way === 'relayed' ? [{ host: '127.0.0.1', relay: 'always' as const }] : [];
    // All at once: a download that gave up its place with a first reply on its way would fetch those bytes again.
    const changes = { hostRules, downloadsAtOnce: cases.length, unknownLengthLimit: UNKNOWN_LENGTH_LIMIT };
    await command(app.page, 'changeSettings', { changes });
    await app.add(cases.map(({ url }) => url));
    await expect(app.rows).toHaveCount(cases.length);
    const downloads = await untilSettled(app, mostStored, finished);
    const shown = await readRows(app);
    const saved = await subject.saveAll();

    const observations: Record<string, Observation> = {};
    for (const { fault, versions, server, url, early } of cases) {
      const download = downloads.find((other) => other.key === url)!;
      const { name, state } = download;
      const chunks = state === finished ? [] : await storedChunks(app.page, url);
      const isGenuine = ({ start, end, sha256: hash }: StoredChunk) =>
        versions.some((file) => end > file.length || hash === sha256(file.subarray(start, end)));
      observations[fault.name] = {
        ...shown[name]!,
        name,
        problem: download.problem?.kind,
        right: state === finished ? versions.map(sha256).includes(saved[name]!) : chunks.every(isGenuine),
        stored: storedBytes(download),
        mostStored: mostStored.get(url)!,
        sentAtFirst:
          server.log.find(({ method, offset }) => method === 'GET' && offset !== undefined)?.sent ?? 0,
        refetched: sentWithin(withoutProbes(server.log, versions[0]!.length), 0, early) / early - 1,
        copiesSent: server.sent() / versions[0]!.length,
        waitedMs: waitAfterRefusal(server.log),
        story: `${await engineLog(app.page, url)}\n--- server\n${describe(server.log)}`,
      };
    }
    return observations;
  } finally {
    await Promise.all([subject, ...cases.map(({ server }) => server)].map((used) => used.close()));
  }
}

/** A download that never settles is reported by its own test, so running out of time is no error here. */
async function untilSettled({ page }: App, mostStored: Map<string, number>, finished: string) {
  let downloads: Download[] = [];
  const unsettled = async () => {
    downloads = await storedDownloads(page);
    for (const download of downloads)
      mostStored.set(download.key, Math.max(mostStored.get(download.key) ?? 0, storedBytes(download)));
    return downloads.filter(({ state }) => state !== finished && state !== 'blocked').length;
  };
  await expect
    .poll(unsettled, { timeout: SETTLE_MS, intervals: [500] })
    .toBe(0)
    .catch(() => undefined);
  const settled = downloads.filter(({ state }) => state === finished || state === 'blocked').length;
  const rows = page.locator(`[data-state=${finished}], [data-state=blocked]`);
  await expect.poll(() => rows.count()).toBeGreaterThanOrEqual(settled);
  return downloads;
}

async function readRows(app: App) {
  const rows = await app.rows.evaluateAll((items) =>
    items.map((item) => ({
      name: item.querySelector('h3')!.textContent,
      state: item.getAttribute('data-state'),
      proof: item.getAttribute('data-proof'),
      buttons: Array.from(item.querySelectorAll('button'), (button) => button.textContent.trim()),
    })),
  );
  return Object.fromEntries(rows.map((row) => [row.name, row]));
}

async function saveAll(app: App) {
  const buttons = app.page
    .locator('[data-state=complete]')
    .getByRole('button', { name: 'Save', exact: true });
  const count = await buttons.evaluateAll((all: HTMLElement[]) => all.map((button) => button.click()).length);
  await expect(app.page.locator('[data-state=saved]')).toHaveCount(count, { timeout: SETTLE_MS });
  return app.savedHashes();
}

/**
 * After many errors the engine asks for the whole file, to learn whether ranges are at fault, and hangs up. How much
 * the server has sent by then depends on the machine; that it went on from its stored bytes does not.
 */
function withoutProbes(log: Exchange[], size: number) {
  const resumes = ({ headers, offset }: Exchange) => headers.range && offset! > 0 && offset! <= size * MIDWAY;
  return log.filter(({ headers }, index) => headers.range || !log.slice(index).some(resumes));
}

function waitAfterRefusal(log: Exchange[]) {
  const refusedAt = log.find(({ status }) => status === 429)?.now;
  const next = refusedAt && log.find(({ now }) => now > refusedAt + 2500);
  return next ? next.now - refusedAt : undefined;
}

function describe(log: Exchange[]) {
  const lines = log.map(({ now, method, path, headers, status, offset, sent }) =>
    [
      ((now - log[0]!.now) / 1000).toFixed(1),
      method,
      path,
      headers.range,
      '->',
      status,
      offset,
      `+${sent}`,
    ].join(' '),
  );
  return lines.slice(0, 60).join('\n');
}
