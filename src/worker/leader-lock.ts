import { ENGINE_LOCK } from '../model/command';
import type { Lifetime } from './lifetime';
import { startService, type Service } from './service';

/** A worker that is about to take over says so here, since a busy worker would keep it waiting for minutes. */
const HANDOVER_CHANNEL = 'keepbytes-handover';
/** If the new worker has not ended this one by then, the update has failed and this one carries on. */
const HANDOVER_MS = 10_000;

export function askForHandover(): void {
  new BroadcastChannel(HANDOVER_CHANNEL).postMessage('let go');
}

/** This worker's time as the one writer, under the engine's lock. */
export class LeaderLock {
  private service?: Promise<Service>;
  private letGo?: () => void;
  private resignedAt = -Infinity;
  private readonly handovers = new BroadcastChannel(HANDOVER_CHANNEL);

  constructor(private readonly lifetime: Lifetime) {
    this.handovers.onmessage = () => this.resign();
  }

  /** The running service, started if need be; undefined while another worker is taking over. */
  async current(): Promise<Service | undefined> {
    if (Date.now() - this.resignedAt < HANDOVER_MS) return undefined;
    return (this.service ??= new Promise<Service>((resolve, reject) => {
      const resigned = new Promise<void>((letGo) => (this.letGo = letGo));
      navigator.locks
        .request(ENGINE_LOCK, async () => {
          const service = await startService(this.lifetime, () => this.resign());
          resolve(service);
          await resigned;
          await service.stop();
        })
        .catch((error: unknown) => {
          this.service = undefined;
          reject(error as Error);
        });
    }));
  }

  private resign(): void {
    if (!this.service) return;
    this.resignedAt = Date.now();
    this.service = undefined;
    this.letGo?.();
  }
}
