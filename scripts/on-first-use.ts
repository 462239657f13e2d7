import { createHash } from 'node:crypto';
import type { Plugin } from 'vite';

const LOADER = '\0on-first-use';
/** The chunks that are loaded already, by file name. */
const LOADED = `(globalThis[Symbol.for('keepbytes chunks')] ??= {})`;
const PICKED = '\0picked:';

/** Stands for one export of a chunk, which is loaded when that is first called, constructed or looked into. */
const LOADER_CODE = `
import { createRequire } from 'node:module';
export function standIn(chunk, name) {
  let loaded;
  const real = () => (loaded ??= (${LOADED}[chunk] ?? createRequire(import.meta.url)(chunk))[name]);
  const proxy = new Proxy(function () {}, {
    apply: (_, self, values) => Reflect.apply(real(), self, values),
    construct: (_, values, made) => Reflect.construct(real(), values, made === proxy ? real() : made),
    get: (_, key) => (typeof real()[key] === 'function' ? real()[key].bind(real()) : real()[key]),
  });
  return proxy;
}`;

/**
 * Has Node load these libraries only when they are used. The source imports them plainly, since a service worker has no
 * `import()`. What is imported from them must be a function, a class or an object.
 * The file `eager.as` gives what `eager.entry` does with all of them loaded, for programs whose own tools change `require`.
 */
export function onFirstUse(libraries: string[], eager: { entry: string; as: string }): Plugin {
  const emitted = new Set<string>();
  return {
    name: 'on-first-use',
    enforce: 'post',
    resolveId: (id) => (id === LOADER || id.startsWith(PICKED) ? id : undefined),
    load: (id) => (id === LOADER ? LOADER_CODE : id.startsWith(PICKED) ? id.slice(PICKED.length) : undefined),
    generateBundle() {
      const lines = [...emitted].map(
        (file, at) => `import * as c${at} from './${file}'; ${LOADED}['./${file}'] = c${at};`,
      );
      const source = [...lines, `export * from './${eager.entry}';`].join('\n');
      this.emitFile({ type: 'asset', fileName: eager.as, source });
    },
    transform(code, id) {
      if (!id.endsWith('.ts') || !libraries.some((library) => code.includes(library))) return undefined;
      let changed = code;
      for (const node of this.parse(code).body.toReversed()) {
        if (node.type !== 'ImportDeclaration' || !libraries.includes(node.source.value)) continue;
        const names = node.specifiers.map(({ local }) => local.name);
        const picked = `${code.slice(node.start, node.end)} export { ${names.join()} };`;
        const digest = createHash('sha256').update(picked).digest('hex').slice(0, 6);
        const fileName = `${node.source.value.replace(/\W+/g, '-')}-${digest}.js`;
        if (!emitted.has(fileName))
          this.emitFile({ type: 'chunk', id: PICKED + picked, fileName, preserveSignature: 'strict' });
        emitted.add(fileName);
        const standIns = names.map((name) => `const ${name} = standIn('./${fileName}', '${name}');`);
        changed = changed.slice(0, node.start) + standIns.join('') + changed.slice(node.end);
      }
      return changed === code ? undefined : `import { standIn } from ${JSON.stringify(LOADER)};${changed}`;
    },
  };
}
