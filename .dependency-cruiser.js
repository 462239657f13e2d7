const ENGINE_INTERFACES = 'engine/(ports|reply)\\.ts';

/** What each folder of `src` may import, besides itself. */
const MAY_IMPORT = {
  model: [],
  formats: ['model/'],
  engine: ['model/', 'formats/'],
  handlers: ['model/', 'formats/', ENGINE_INTERFACES],
  routes: ['model/', 'formats/', ENGINE_INTERFACES],
  reap: ['model/', 'formats/', ENGINE_INTERFACES],
  store: ['model/', ENGINE_INTERFACES],
  save: [
    'model/',
    'formats/',
    'store/(reads|reap-reads|schema|chunk-check|chunk-blob)\\.ts',
    'reap/(adjust-links|byte-edits|local-paths)\\.ts',
  ],
  worker: ['model/', 'formats/', 'engine/', 'routes/', 'handlers/', 'reap/', 'store/'],
  ui: ['model/', 'formats/', 'save/', 'store/(reads|reap-reads)\\.ts'],
  server: ['model/'],
};

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `${folder}-imports`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: { path: '^(src|tests)/', pathNot: [`${folder}/`, ...allowed].map((path) => `^src/${path}`) },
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
