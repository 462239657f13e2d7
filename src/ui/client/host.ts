import type { Component } from 'svelte';
import type { App } from '../../app/interface/app';
import type { Row } from '../state/row';
import type { FoundVideo, Heights } from '../../model/jobs/found-video';

/** The rows that are not saved yet. */
export interface Unsaved {
  count: number;
  names: string[];
  links: string[];
  persistent: boolean;
}

/** What the page needs from the program around it: the web app, or the extension. */
export interface PageHost {
  app: App;
  /** Runs while there is work, where only a page can restart a worker. Returns what ends the watch. */
  watchWorker?(): () => void;
  /** Downloads pause soon after the last tab closes. */
  needsTab: boolean;
  /** "Save when done" works here. */
  streams: boolean;
  /** The worker saves each finished file, so there is no folder to choose. */
  savesItself: boolean;
  /** The browser never evicts its storage, whatever `persisted()` says. */
  keepsStorage: boolean;
  /** Requests can carry the cookies of the browser's own tabs. */
  hasBrowserLogin?: boolean;
  /** Opens a page in a tab, and gives the video that its scripts load. Nothing if that is given up. */
  findInTab?(url: string, signal: AbortSignal): Promise<(FoundVideo & Heights) | undefined>;
  /** Moves the downloads to another address, where this one's storage cannot be protected. */
  move?: {
    /** How far it has come, from 0 to 1. */
    readonly share?: number;
    /** Whether the other address is sure to be there. */
    isReady(): Promise<boolean>;
    run(): Promise<void>;
  };
  /** Notices that the browser has cleared the storage, now or since the last visit. */
  storageLoss: {
    readonly lost?: Unsaved;
    /** It happened under this page, whose rows and worker are therefore no more. */
    readonly underThisPage: boolean;
    watch(): Promise<void>;
    /** Run it as an effect. */
    noteUnsaved(): void;
    dismiss(): void;
  };
  /** Its own part of the settings. */
  Settings?: Component;
  /** Its buttons for a row that it has saved. */
  FileButtons?: Component<{ row: Row }>;
  /** Its buttons in a row's Details. */
  MoreButtons?: Component<{ row: Row }>;
  /** What it shows above the list. */
  Panel?: Component;
}

export let host: PageHost;

/** Before anything is drawn. */
export function setHost(given: PageHost): void {
  host = given;
}
