import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from './files';
import { freePort, untilListening } from './ports';
import { program, startProgram } from './programs';

/** A real tinyproxy, which asks for a login. */
export async function startProxy() {
  const folder = scratchFolder('proxy');
  const port = await freePort();
  const configuration = path.join(folder, 'tinyproxy.conf');
  writeFileSync(configuration, `Port ${port}\nListen 127.0.0.1\nLogLevel Connect\nBasicAuth worker pass\n`);
  const server = startProgram(program('tinyproxy'), ['-d', '-c', configuration]);
  await untilListening(server, port);
  return {
    url: `http://worker:pass@127.0.0.1:${port}`,
    /** Each request line, without its HTTP version. */
    requests: () => [...server.output().matchAll(/Request \(.*?\): (\S+ \S+)/g)].map(([, line]) => line!),
    async close() {
      await server.stop();
      await removeFolder(folder);
    },
  };
}

/** A real SOCKS 5 proxy, microsocks, with the same login. */
export async function startSocks() {
  const port = await freePort();
  const server = startProgram(program('microsocks'), `-i 127.0.0.1 -p ${port} -u worker -P pass`.split(' '));
  await untilListening(server, port);
  return { host: `127.0.0.1:${port}`, close: () => server.stop() };
}
