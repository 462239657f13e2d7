import { expect, test } from '@playwright/test';
import { AwsClient } from 'aws4fetch';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from './files';
import { freePort, untilListening } from './ports';
import { findProgram, program, startProgram } from './programs';

export const S3_KEYS = { accessKeyId: 'TESTKEY', secretAccessKey: 'test/secret+key' };

/** A real SeaweedFS. Anyone may read and list the bucket `open`, and read `unlisted`; `closed` needs the keys. */
export async function startS3() {
  test.skip(!findProgram('weed'), 'SeaweedFS is not installed. Run: npm run test:setup');
  const folder = scratchFolder('s3');
  const credentials = [{ accessKey: S3_KEYS.accessKeyId, secretKey: S3_KEYS.secretAccessKey }];
  const identities = [
    { name: 'owner', credentials, actions: ['Admin', 'Read', 'List', 'Write'] },
    { name: 'anonymous', actions: ['Read:open', 'List:open', 'Read:unlisted'] },
  ];
  writeFileSync(path.join(folder, 's3.json'), JSON.stringify({ identities }));

  const ports = new Set<number>();
  while (ports.size < 8) ports.add(await freePort());
  const portFlags = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [
    `${part}.port`,
    `${part}.port.grpc`,
  ]);
  const [port] = ports;
  const flags = {
    ...Object.fromEntries([...ports].map((value, index) => [portFlags[index], value])),
    dir: folder,
    ip: '127.0.0.1',
    s3: true,
    's3.config': 's3.json',
    's3.port.iceberg': 0,
    's3.localSocket': path.join(folder, 's3.sock'),
    'filer.localSocket': path.join(folder, 'filer.sock'),
    'master.telemetry': false,
    'master.electionTimeout': '1s',
    'master.volumeSizeLimitMB': 100,
    'volume.max': 100,
    'volume.minFreeSpace': 0,
  };
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const server = startProgram(program('weed'), ['server', ...args], { cwd: folder });
  await untilListening(server, port!);

  const endpoint = `http://127.0.0.1:${port}`;
  const owner = new AwsClient({ ...S3_KEYS, service: 's3', region: 'us-east-1', retries: 8 });
  async function put(key: string, body?: Uint8Array<ArrayBuffer> | string) {
    const url = `${endpoint}/${key.split('/').map(encodeURIComponent).join('/')}`;
    const response = await owner.fetch(url, { method: 'PUT', body });
    expect(response.status, await response.text()).toBe(200);
  }
  for (const bucket of ['open', 'unlisted', 'closed']) await put(bucket);
  return {
    endpoint,
    /** `key` starts with the bucket. */
    put,
    async close() {
      await server.stop();
      await removeFolder(folder);
    },
  };
}
