import { folded, nameBeside } from '../../lib/folded';
import type { Picks, Written, WrittenFile } from '../written';

const idOf = ({ folder, folderName, path, job }: WrittenFile): string =>
  JSON.stringify([folder ?? folderName, path, job]);

export function memoryWritten(): Written {
  const byPath = new Map<string, Map<string, WrittenFile>>();
  const subfolders = new Map<string, string>();
  const picks = new Map<string, Picks>();
  return {
    at: async (path) => structuredClone([...(byPath.get(folded(path))?.values() ?? [])]),
    ofJob: async (job) =>
      structuredClone(
        [...byPath.values()].flatMap((files) => [...files.values()].filter((file) => file.job === job)),
      ),
    async put(file) {
      const files = byPath.get(folded(file.path)) ?? new Map<string, WrittenFile>();
      byPath.set(folded(file.path), files.set(idOf(file), structuredClone(file)));
    },
    async delete(file) {
      const files = byPath.get(folded(file.path));
      if (files?.delete(idOf(file)) && files.size === 0) byPath.delete(folded(file.path));
    },
    async subfolder(job, name, anew) {
      if (anew) subfolders.delete(job);
      const given = subfolders.get(job) ?? nameBeside([...subfolders.values()], name);
      subfolders.set(job, given);
      return given;
    },
    picks: async (job) => structuredClone(picks.get(job)) ?? { files: [], gone: [] },
    putPicks: async (job, value) => void picks.set(job, structuredClone(value)),
  };
}
