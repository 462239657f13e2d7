const ENGINE_INTERFACES = 'engine/(ports|reply)\\.ts';

/** What each folder of `src` may import, besides itself. */
const MAY_IMPORT = {
  model: [],
  formats: ['model/'],
  engine: ['model/', 'formats/'],
  handlers: ['model/', 'formats/', ENGINE_INTERFACES],
  routes: ['model/', 'formats/', ENGINE_INTERFACES],
  reap: ['model/', 'formats/', ENGINE_INTERFACES],
  video: ['model/', 'formats/', ENGINE_INTERFACES],
  store: ['model/', ENGINE_INTERFACES],
  save: [
    'model/',
    'formats/',
    'store/(reads|reap-reads|schema|chunk-check|chunk-blob|stored-bytes)\\.ts',
    'reap/(adjust-links|byte-edits|local-paths)\\.ts',
  ],
  ui: ['model/', 'formats/', 'save/', 'store/(reads|reap-reads)\\.ts', 'store/move/'],
  worker: ['model/', 'formats/', 'engine/[^/]+$', 'routes/', 'handlers/', 'reap/', 'video/', 'store/'],
  'extension/background': [
    'model/',
    'formats/',
    ENGINE_INTERFACES,
    'routes/',
    'save/',
    'store/reads\\.ts',
    'worker/',
    'extension/[^/]+$',
  ],
  'extension/pages': ['model/', 'formats/', 'ui/', 'extension/[^/]+$'],
  server: ['model/'],
};

/** The engine's folders. Each may import those after it, and the interfaces at the root. */
const ENGINE_PARTS = ['commands', 'queue', 'transfer', 'verify', 'http'];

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
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'node-only-in-server',
      severity: 'error',
      from: { pathNot: '^src/server/' },
      to: { dependencyTypes: ['core'] },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
