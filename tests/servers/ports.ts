import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Program } from './programs';

export async function listen(server: net.Server, port = 0, host = '127.0.0.1') {
  await once(server.listen(port, host), 'listening');
  return (server.address() as net.AddressInfo).port;
}

/** Below the ports that the system hands out, which another test could get before a program has taken its own. */
const [FIRST_PORT, LANES, PER_LANE] = [12_000, 16, 1250];
/** Each worker of Playwright or Vitest has ports of its own. */
const lane = Number(process.env.TEST_PARALLEL_INDEX ?? process.env.VITEST_POOL_ID ?? 0) % LANES;
let turn = randomInt(PER_LANE);

/** This worker's own, beyond the lanes, so that `freePort` never gives it. */
export const lastingPort = FIRST_PORT + LANES * PER_LANE + lane;

/** A port that nothing listens on, and that no other test will take. */
export async function freePort(host = '127.0.0.1') {
  for (let tries = 1; ; tries++) {
    const server = net.createServer();
    try {
      const port = await listen(server, FIRST_PORT + lane * PER_LANE + (turn++ % PER_LANE), host);
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if (tries === PER_LANE) throw error;
    }
  }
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
