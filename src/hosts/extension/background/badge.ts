import type { Download } from '../../../model/download';
import { WORKING_STATES } from '../../../model/status';

const GATHER_MS = 200;

/** The toolbar button shows how many rows are on their way, or that one needs the user. */
export class Badge {
  /** From each such download to its row. */
  private readonly working = new Map<string, string>();
  private readonly blocked = new Map<string, string>();
  private shown?: string;
  private timer?: ReturnType<typeof setTimeout>;

  constructor() {
    this.removed([]);
  }

  changed({ key, listed, groups, status: { state } }: Download): void {
    const row = listed ? key : `group ${groups[0]}`;
    this.removed([key]);
    if (WORKING_STATES.includes(state)) this.working.set(key, row);
    else if (state === 'blocked') this.blocked.set(key, row);
  }

  removed(keys: readonly string[]): void {
    for (const key of keys) {
      this.working.delete(key);
      this.blocked.delete(key);
    }
    this.timer ??= setTimeout(() => this.show(), GATHER_MS);
  }

  private show(): void {
    this.timer = undefined;
    const [working, blocked] = [new Set(this.working.values()).size, new Set(this.blocked.values()).size];
    const parts = [working && `Active: ${working}`, blocked && `Needs you: ${blocked}`];
    const title = ['KeepBytes', ...parts].filter(Boolean).join(' · ');
    if (title === this.shown) return;
    this.shown = title;
    void chrome.action.setTitle({ title });
    void chrome.action.setBadgeText({ text: blocked ? '!' : working > 999 ? '999+' : `${working || ''}` });
    void chrome.action.setBadgeBackgroundColor({ color: blocked ? '#b3261e' : '#0f6f62' });
  }
}
