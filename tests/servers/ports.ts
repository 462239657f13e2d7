import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Program } from './programs';

export async function listen(server: net.Server, port = 0, host = '127.0.0.1') {
  await once(server.listen(port, host), 'listening');
  return (server.address() as net.AddressInfo).port;
}

/** A port that nothing listens on. */
export async function freePort(host = '127.0.0.1') {
  const server = net.createServer();
  const port = await listen(server, 0, host);
  await once(server.close(), 'close');
  return port;
}

/** Resolves once the program accepts connections; throws its output if it ends or takes a minute. */
export async function untilListening(program: Program, port: number, host = '127.0.0.1') {
  const deadline = Date.now() + 60_000;
  while (program.isRunning() && Date.now() < deadline) {
    const socket = net.connect(port, host);
    const accepted = await once(socket, 'connect').then(
      () => true,
      () => false,
    );
    socket.destroy();
    if (accepted) return;
    await delay(25);
  }
  await program.stop();
  throw new Error(`Nothing listens on ${host}:${port}. The program said:\n${program.output()}`);
}
