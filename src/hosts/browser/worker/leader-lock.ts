import {
  ENGINE_LOCK,
  HANDOVER_CHANNEL,
  LEND,
  type CommandMessage,
  type CommandResult,
} from '../../../model/command';
import { problemOf } from '../../../model/problem';
import type { Service } from '../../../app/service/service';

/** If the new worker has not ended this one by then, the update has failed and this one carries on. */
const HANDOVER_MS = 10_000;

export function askForHandover(): void {
  new BroadcastChannel(HANDOVER_CHANNEL).postMessage('let go');
}

/** This worker's time as the one writer, under the engine's lock. */
export class LeaderLock<Started extends Service> {
  private service?: Promise<Started>;
  private letGo?: () => void;
  private leads = false;
  private resignedAt = -Infinity;
  private readonly handovers = new BroadcastChannel(HANDOVER_CHANNEL);

  constructor(private readonly start: (outdated: () => void) => Promise<Started>) {
    this.handovers.onmessage = ({ data }) => {
      if (data !== LEND) this.resign();
      else if (this.leads) this.release();
    };
  }

  /** The running service, started if need be; undefined while another worker is taking over. */
  async current(): Promise<Started | undefined> {
    if (performance.now() - this.resignedAt < HANDOVER_MS) return undefined;
    return (this.service ??= new Promise<Started>((resolve, reject) => {
      const resigned = new Promise<void>((letGo) => (this.letGo = letGo));
      navigator.locks
        .request(ENGINE_LOCK, async () => {
          this.leads = true;
          const service = await this.start(() => this.resign());
          resolve(service);
          await resigned;
          await service.stop();
        })
        .catch((error: unknown) => {
          this.service = undefined;
          this.leads = false;
          reject(error as Error);
        });
    }));
  }

  /** A worker that is handing over gives no answer; the page sends the command again to the new one. */
  async perform({ name, input }: CommandMessage): Promise<CommandResult | undefined> {
    let service: Started | undefined;
    try {
      service = await this.current();
      const perform = service?.commands[name as keyof Service['commands']] as (input: unknown) => unknown;
      return service && { output: await perform(input) };
    } catch (error) {
      return { problem: problemOf(error) };
    } finally {
      service?.flush();
    }
  }

  private resign(): void {
    if (!this.service) return;
    this.resignedAt = performance.now();
    this.release();
  }

  private release(): void {
    this.leads = false;
    this.service = undefined;
    this.letGo?.();
  }
}
