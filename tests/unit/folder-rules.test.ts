import { expect, test } from 'vitest';
import { folderByRules } from '../../src/formats/files/folder-rules';
import type { SourcePage } from '../../src/model/download';
import type { FolderRule } from '../../src/model/settings';

const addedAt = new Date(2026, 2, 9, 23, 59).getTime();
const folderOf = (name: string, rules: FolderRule[], page?: SourcePage, usual = true) =>
  folderByRules({ usual, rules }, { key: `https://cdn.example.org/${name}`, name, addedAt, given: { page } });

test('the first rule that fits counts, and the usual folders take the rest', () => {
  const rules: FolderRule[] = [
    { by: 'name', match: '', folder: 'Unfinished rule' },
    { by: 'name', match: '*.ISO', folder: 'Disks\\{Date}/' },
    { by: 'site', match: 'ample.org, https://www.Uni.edu/x', folder: '{site}/{title}' },
    { by: 'type', match: 'audio', folder: '../Music' },
  ];
  expect(folderOf('a.iso', rules)).toBe('Disks/2026-03-09');
  expect(folderOf('a.pdf', rules, { url: 'https://cs.uni.edu/', title: 'Logic' })).toBe('cs.uni.edu/Logic');
  expect(folderOf('a.mp3', rules)).toBe('Music');
  expect(folderOf('a.pdf', rules)).toBe('Documents');
  expect(folderOf('a.unheard', rules)).toBeUndefined();
  expect(folderOf('a.pdf', rules, undefined, false)).toBeUndefined();
});

test('files picked together stay together, under one name whatever the title is', () => {
  const page = (title?: string) => ({ url: 'https://uni.edu/', title, together: true });
  expect(folderOf('a.pdf', [], page('Logic'))).toBe('Logic');
  expect(folderOf('a.mp4', [], page())).toBe('uni.edu');
  expect(folderOf('a.mp4', [{ by: 'site', match: 'uni.edu', folder: 'Uni' }], page('Logic'))).toBe(
    'Uni/Logic',
  );
  for (const title of ['../../x', '..', 'a/b\\c', 'C:\\x', '.git', '~', '{date}', ' \n', 'x'.repeat(999)])
    expect(folderOf('a.pdf', [], page(title)), title).toMatch(/^[^./\\:][^/\\:]{0,79}$/);
});
