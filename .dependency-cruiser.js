const BASE = ['lib/', 'model/', 'formats/'];
const ENGINE_INTERFACES = 'engine/(ports|reply)\\.ts';
const ENGINE_FACADE = 'engine/([^/]+$|read/)';
const STORAGE_INTERFACES = 'storage/[^/]+$';
/** Code that only one platform can run. */
const PLATFORM = '(net/(browser|node)|storage/(idb|disk))/';

/** What each folder of `src` may import, besides itself. `hosts` may import anything. */
export const MAY_IMPORT = {
  lib: [],
  model: ['lib/'],
  formats: ['lib/', 'model/'],
  text: ['lib/', 'model/'],
  storage: ['lib/', 'model/'],
  engine: [...BASE, STORAGE_INTERFACES],
  net: [...BASE, ENGINE_INTERFACES, STORAGE_INTERFACES],
  handlers: [...BASE, ENGINE_INTERFACES],
  jobs: [...BASE, ENGINE_FACADE, 'handlers/handler\\.ts', STORAGE_INTERFACES],
  save: [...BASE, 'jobs/entries/', STORAGE_INTERFACES],
  app: [...BASE, 'text/', 'storage/', ENGINE_FACADE, 'net/', 'handlers/', 'jobs/', 'save/'],
  ui: [...BASE, 'text/', 'app/interface/'],
};

/** The engine's folders. Each may import those after it, and the interfaces at the root. */
const ENGINE_PARTS = ['commands', 'queue', 'transfer', 'verify', 'ingest', 'stored', 'read', 'http'];

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `${folder}-imports`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: { path: '^(src|tests)/', pathNot: [`${folder}/`, ...allowed].map((path) => `^src/${path}`) },
    })),
    ...ENGINE_PARTS.slice(1).map((part, index) => ({
      name: `engine-${part}-imports`,
      severity: 'error',
      from: { path: `^src/engine/${part}/` },
      to: { path: `^src/engine/(engine\\.ts|${ENGINE_PARTS.slice(0, index + 1).join('|')})` },
    })),
    {
      name: 'platform-only-from-hosts',
      severity: 'error',
      from: { pathNot: `^src/(hosts/|${PLATFORM})` },
      to: { path: `^src/${PLATFORM}` },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'node-modules-only-in-node',
      severity: 'error',
      from: { pathNot: '^src/(hosts/node|net/node|storage/disk)/' },
      to: { dependencyTypes: ['core'] },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
