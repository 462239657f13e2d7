import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { expect } from '@playwright/test';
import { removeFolder, scratchFolder } from '../../servers/files';
import { program } from '../../servers/programs';
import type { App } from './app';
import type { LaunchOptions } from './chromium';

/** Where the button of the folder's question is on the screen. */
const ALLOW = [683, 201];
const ALLOW_AGAIN = [294, 303];

/** A screen with a window manager, on which Chromium shows its real pickers, and a pointer to answer them. */
export class Desktop {
  private readonly home = scratchFolder('home');
  private readonly programs: ChildProcess[] = [];
  private env = {};

  static async start() {
    const desktop = new Desktop();
    const screen = spawn(program('Xvfb'), [
      '-displayfd',
      '1',
      '-nolisten',
      'tcp',
      '-screen',
      '0',
      '1280x900x24',
    ]);
    const [display] = await once(screen.stdout, 'data');
    desktop.env = { PATH: process.env.PATH, HOME: desktop.home, DISPLAY: `:${String(display).trim()}` };
    desktop.programs.push(spawn(program('openbox'), { env: desktop.env, stdio: 'ignore' }), screen);
    return desktop;
  }

  get launch(): LaunchOptions {
    return { headless: false, env: this.env, pickers: 'real', viewport: null };
  }

  /** Answers the file picker, once it has opened. */
  pickFile(file: string) {
    return this.answerPicker('this site can see edits', 'ctrl+a', file);
  }

  /** Answers the browser's own question of where to save a download. */
  saveDownload(file: string) {
    return this.answerPicker('Save File', 'ctrl+a', file);
  }

  /** Answers the folder picker, and the question that follows it. `done` says when the page has the folder. */
  async pickFolder(folder: string, done: () => Promise<boolean>) {
    await this.answerPicker('Select where', 'ctrl+l', folder);
    await this.clickUntil(ALLOW, done);
  }

  /** Answers the question about a folder whose permission has lapsed. */
  allowAgain(done: () => Promise<boolean>) {
    return this.clickUntil(ALLOW_AGAIN, done);
  }

  async chooseFolder(app: App, folder: string) {
    await app.button('Settings').click();
    await app.button('Choose folder').click();
    await this.pickFolder(folder, () => app.button('Stop saving there').isVisible());
    await app.page.keyboard.press('Escape');
  }

  /** The browser's own questions are no windows, so nothing shows when one is ready for the click. */
  clickUntil([x, y]: readonly number[], done: () => Promise<boolean>) {
    return expect
      .poll(
        async () => {
          if (await done()) return true;
          this.xdotool('mousemove', x!, y!, 'click', 1);
          return false;
        },
        // The browser ignores clicks that come in quick succession.
        { intervals: [1000] },
      )
      .toBe(true);
  }

  private async answerPicker(title: string, keys: string, place: string) {
    const find = () => this.xdotool('search', '--onlyvisible', '--name', title);
    await expect.poll(find).not.toBe('');
    const picker = find();
    this.xdotool('windowactivate', '--sync', picker, 'key', keys, 'type', place);
    const [width, height] = /(\d+)x(\d+)/.exec(this.xdotool('getwindowgeometry', picker))!.slice(1);
    // Enter does not confirm, and the first click may only close the list of completions.
    await expect
      .poll(() => {
        this.xdotool('mousemove', '--window', picker, Number(width) - 45, Number(height) - 22, 'click', 1);
        return find();
      })
      .toBe('');
  }

  private xdotool(...args: (string | number)[]) {
    return spawnSync(program('xdotool'), args.map(String), { env: this.env, encoding: 'utf8' }).stdout.trim();
  }

  async close() {
    for (const child of this.programs) child.kill();
    await removeFolder(this.home);
  }
}
