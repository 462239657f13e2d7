import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';

/** The MPL asks that whoever gets the built code is told where its source is. */
const SOURCES =
  'Each library below is bundled unchanged. Its source is the npm package of that name and version.';

/** Writes KeepBytes's licence and those of the bundled libraries beside a build. A worker is a build of its own. */
export function licences(fileName: string, environment?: string): Plugin {
  const applies = (name: string): boolean => environment === undefined || name === environment;
  return {
    name: `licences:${fileName}`,
    configEnvironment: (name) => (applies(name) ? { build: { license: { fileName } } } : undefined),
    applyToEnvironment: ({ name }) => applies(name),
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const notices = bundle[fileName];
        if (notices?.type !== 'asset') return this.error(`${fileName} was not written`);
        const own = readFileSync(new URL('../LICENSE', import.meta.url), 'utf8');
        notices.source = `# KeepBytes\n\n${own}\n${SOURCES}\n\n${notices.source}`;
      },
    },
  };
}
