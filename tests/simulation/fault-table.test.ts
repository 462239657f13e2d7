import { describe, expect, test } from 'vitest';
import { MiB } from '../../src/lib/bytes';
import { expectedOf, FAULTS, stage } from '../servers/faults';
import { World } from './world';

describe.each(['exposed', 'hidden', 'relayed'] as const)('with headers %s', (sight) => {
  test.each(FAULTS.map((fault) => [fault.name, fault] as const))('%s', async (_name, fault) => {
    const { file, next, behaviour } = stage(fault);
    const expected = expectedOf(fault, sight);
    const world = new World(1, {
      servers: { 'a.test': behaviour },
      hidden: sight === 'hidden',
      relayed: sight === 'relayed',
    });
    world.disk.settings = { ...world.disk.settings, unknownLengthLimit: 16 * MiB };
    await world.start();
    const url = `http://a.test${fault.path ?? '/file.bin'}`;
    await world.perform((commands) => commands.add({ files: [{ url }] }));
    const began = world.time.now;
    const { state, proof, problem } = await world.settle(url, 30_000);
    const story = `${state} ${problem?.kind} after ${world.time.now - began} ms\n${world.logOf(url).split('\n').slice(0, 60).join('\n')}`;

    const allowed = { finish: ['complete'], ask: ['blocked'], 'finish-or-ask': ['complete', 'blocked'] };
    expect(allowed[expected.outcome], story).toContain(state);
    if (state === 'blocked') return expect(expected.problem ?? ['changed'], story).toContain(problem?.kind);
    expect(expected.proof, story).toContain(proof);
    const saved = world.disk.fileOf(url);
    if (!expected.undetectable) expect(saved.equals(file) || saved.equals(next), story).toBe(true);
    const read = world.wire.requests.reduce((sum, request) => sum + request.read, 0);
    if (fault.readsTwice) expect(read, story).toBeGreaterThanOrEqual(2 * file.length);
    if (fault.mostSent) expect(read, story).toBeLessThan(fault.mostSent * file.length);
    else if (fault.resumes) expect(read, story).toBeLessThan(1.35 * file.length);
  });
});
