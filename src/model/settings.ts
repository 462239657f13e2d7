import { GiB } from '../lib/bytes';
import { urlOf } from './link';
import type { HostRule } from './net/host-rule';
import { DEFAULT_PORT } from './net/relay';

/** Empty fields mean Amazon's own endpoint, `us-east-1`, and unsigned requests. */
export interface S3Settings {
  endpoint: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken: string;
}

/** Files that fit go into `folder`, in which `{site}`, `{title}` and `{date}` are filled in. */
export interface FolderRule {
  by: 'type' | 'site' | 'name';
  /** A kind of file, a list of sites, or a list of patterns. */
  match: string;
  folder: string;
}

export interface Settings {
  downloadsAtOnce: number;
  connectionsPerHost: number;
  /** Bytes a second; 0 is no limit. */
  totalSpeedLimit: number;
  downloadSpeedLimit: number;
  /** Minutes after local midnight; `from` above `to` runs through the night. */
  hours: { from: number; to: number } | null;
  /** What `hours` return to when they are switched on. */
  lastHours: { from: number; to: number };
  onlyOnWifi: boolean;
  /** A file of unknown length asks before it grows past this many bytes. */
  unknownLengthLimit: number;
  findChecksums: boolean;
  keepAwake: boolean;
  /** Makes "Save when done" the web app's rule for large files. */
  saveLargeWhenDone: boolean;
  hostRules: HostRule[];
  /** The first rule that fits counts. `usual` sorts the rest by type. */
  sorting: { usual: boolean; rules: FolderRule[] };
  /** Which of the browser's own downloads the extension takes over. A site is a registrable domain. */
  takeOver: { enabled: boolean; fromBytes: number; exceptSites: string[] };
  /** Where handlers ask about a link. None ends in a slash. */
  endpoints: Record<'huggingFace' | 'gitHub' | 'zenodo' | 'archiveOrg', string>;
  s3: S3Settings;
  /** The relay that an app on a static host turns to. */
  relayAddress: string;
  /** The key of each relay that this browser is paired with, by its origin. */
  relayKeys: Record<string, string>;
}

export const DEFAULT_SETTINGS: Settings = {
  downloadsAtOnce: 4,
  connectionsPerHost: 16,
  totalSpeedLimit: 0,
  downloadSpeedLimit: 0,
  hours: null,
  lastHours: { from: 22 * 60, to: 6 * 60 },
  onlyOnWifi: false,
  unknownLengthLimit: 4 * GiB,
  findChecksums: true,
  keepAwake: true,
  saveLargeWhenDone: false,
  hostRules: [],
  sorting: { usual: false, rules: [] },
  takeOver: { enabled: true, fromBytes: 10_000_000, exceptSites: [] },
  endpoints: {
    huggingFace: 'https://huggingface.co',
    gitHub: 'https://api.github.com',
    zenodo: 'https://zenodo.org',
    archiveOrg: 'https://archive.org',
  },
  s3: { endpoint: '', region: '', accessKeyId: '', secretAccessKey: '', sessionToken: '' },
  relayAddress: `http://localhost:${DEFAULT_PORT}`,
  relayKeys: {},
};

export function ruleFor(settings: Settings, url: string): HostRule | undefined {
  if (settings.hostRules.length === 0) return undefined;
  const { host, hostname, protocol } = urlOf(url);
  const named = (name: string): HostRule | undefined => settings.hostRules.find((rule) => rule.host === name);
  const ofOrigin = settings.hostRules.find((rule) => rule.host === host && `${rule.scheme}:` === protocol);
  return ofOrigin ?? named(host) ?? named(hostname);
}

/** Stored settings lack whatever a later release has added, also inside a setting that has fields. */
export function withDefaults(stored: Partial<Settings> = {}): Settings {
  const nested = Object.entries(DEFAULT_SETTINGS)
    .filter(([, value]) => value?.constructor === Object)
    .map(([key, value]) => [key, Object.assign({}, value, stored[key as keyof Settings])]);
  return { ...DEFAULT_SETTINGS, ...stored, ...Object.fromEntries(nested) };
}
