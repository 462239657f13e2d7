import { existsSync, readFileSync } from 'node:fs';

const FOLDER = new URL('../../../../shared/samples/', import.meta.url);

/** Public files from other projects, kept beside the checkout. */
export const hasSamples = existsSync(FOLDER);
export const samplePath = (name) => new URL(name, FOLDER);
export const sample = (name) => readFileSync(samplePath(name), 'utf8');
