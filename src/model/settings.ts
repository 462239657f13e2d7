import { GiB } from './bytes';

export interface HostRule {
  /** `host` or `host:port`. */
  host: string;
  connections?: number;
  delayMs?: number;
}

export interface Settings {
  downloadsAtOnce: number;
  connectionsPerHost: number;
  /** Bytes a second; 0 is no limit. */
  totalSpeedLimit: number;
  downloadSpeedLimit: number;
  /** Minutes after local midnight; `from` above `to` runs through the night. */
  hours: { from: number; to: number } | null;
  /** A file of unknown length asks before it grows past this many bytes. */
  unknownLengthLimit: number;
  findChecksums: boolean;
  keepAwake: boolean;
  hostRules: HostRule[];
}

export const DEFAULT_SETTINGS: Settings = {
  downloadsAtOnce: 4,
  connectionsPerHost: 6,
  totalSpeedLimit: 0,
  downloadSpeedLimit: 0,
  hours: null,
  unknownLengthLimit: 4 * GiB,
  findChecksums: true,
  keepAwake: true,
  hostRules: [],
};

export function ruleFor(settings: Settings, url: string): HostRule | undefined {
  const { host, hostname } = new URL(url);
  const named = (name: string): HostRule | undefined => settings.hostRules.find((rule) => rule.host === name);
  return named(host) ?? named(hostname);
}
