import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskNeed } from '../../src/ui/collections/disk-need';
import { fileFilter } from '../../src/formats/files/file-filter';
import { byPath, treeOf, unfolded } from '../../src/ui/collections/file-tree';
import { endpointOf } from '../../src/ui/hosts/endpoint';
import { fieldsOf, ruleOf } from '../../src/ui/hosts/rule-form';

const PATHS = ['.gitattributes', 'Model.safetensors', 'a (1).json', 'onnx/deep/b.json', 'onnx/m.safetensors'];

test.each([
  ['', PATHS],
  [' *.SAFETENSORS ', ['Model.safetensors', 'onnx/m.safetensors']],
  ['*.{json,safetensors}, !onnx/*', ['Model.safetensors', 'a (1).json']],
  ['onnx/*', ['onnx/deep/b.json', 'onnx/m.safetensors']],
  ['(1);attrib', ['.gitattributes', 'a (1).json']],
  ['* !', PATHS],
])('the filter “%s”', (text, expected) => expect(PATHS.filter(fileFilter(text))).toEqual(expected));

test('no filter throws, however far it is typed', () => {
  const text = fc.string({ unit: fc.constantFrom(...'*?{}[]()!\\/,. a+|^$') });
  fc.assert(
    fc.property(text, (typed) => void PATHS.filter(fileFilter(typed))),
    { seed: 1, numRuns: 3000 },
  );
});

test('each folder of the tree spans exactly its files, and folding it hides just those', () => {
  const path = fc.array(fc.constantFrom('a', 'a.b', 'a0', 'B'), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.uniqueArray(path.map((names) => names.join('/'))), (paths) => {
      const files = byPath(paths.map((path) => ({ url: '', path, size: path.length })));
      const rows = treeOf(files);
      expect(rows.filter((row) => !row.isFolder)).toHaveLength(paths.length);
      for (const folder of rows.filter((row) => row.isFolder)) {
        const inside = files.filter(({ path }) => path.startsWith(folder.path));
        expect(files.slice(folder.start, folder.end)).toEqual(inside);
        expect(folder.size).toBe(inside.reduce((sum, { path }) => sum + path.length, 0));
        const outside = rows.filter((row) => row === folder || !row.path.startsWith(folder.path));
        expect(unfolded(rows, new Set([folder.path]))).toEqual(outside);
      }
    }),
    { seed: 1 },
  );
});

test('a folder brings the peak down to the total and the files in flight', () => {
  const sizes = [1e9, 5e9, 2e9, 3e9, 4e9];
  expect(diskNeed(sizes, false)).toEqual({ total: 15e9, storage: 15e9, peak: 30e9 });
  expect(diskNeed(sizes, true)).toEqual({ total: 15e9, storage: 9e9, peak: 24e9 });
  expect(diskNeed([7], true)).toEqual({ total: 7, storage: 7, peak: 14 });
});

test.each([
  [' Example.ORG ', { host: 'example.org' }],
  ['example.org:443/path', { host: 'example.org' }],
  ['example.org:80', { host: 'example.org', scheme: 'http' }],
  ['HTTP://nas.local:8080/a?b', { host: 'nas.local:8080', scheme: 'http' }],
  ['ftp://bücher.example', { host: 'xn--bcher-kva.example', scheme: 'ftp' }],
])('the host “%s” in a rule, and again after editing', (host, expected) => {
  const rule = ruleOf({ ...fieldsOf(), host });
  expect(rule).toEqual(expected);
  expect(ruleOf(fieldsOf(rule))).toEqual(expected);
});

test('an endpoint may lack its scheme or end in a slash', () => {
  expect(endpointOf(' mirror.example/api/v3/ ')).toBe('https://mirror.example/api/v3');
  expect(endpointOf('localhost:9000')).toBe('http://localhost:9000');
  expect(() => endpointOf('https://ann:secret@mirror.example')).toThrow('host rule');
});
