import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from '../../servers/files';

/** A real file system of its own, which another program can fill. */
export class SmallDisk {
  readonly root = scratchFolder('disk');
  /** Mounting needs root. */
  readonly mounted: boolean;
  private readonly filler = path.join(this.root, 'filler');

  constructor(size: number) {
    this.mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${size}`, 'tmpfs', this.root]).status === 0;
  }

  /** Writes until there is no room left. */
  fill() {
    spawnSync('dd', ['if=/dev/zero', `of=${this.filler}`, 'bs=1M']);
  }

  empty() {
    rmSync(this.filler);
  }

  async close() {
    if (this.mounted) spawnSync('umount', ['--lazy', this.root]);
    await removeFolder(this.root);
  }
}
