import { ProblemError } from '../../../src/model/problem';
import { Random } from '../random';
import { Computer } from './computer';
import { Host } from './host';
import { Oracle } from './oracle';
import { answerAtOnce } from './platform';
import { User } from './user';
import { UserFiles } from './user-files';

const STEPS = 30;
const HOUR_MS = 3_600_000;

/** A user, a host and crashes, and then a calm. Gives what happened, or throws where an invariant breaks. */
export async function simulate(seed: number): Promise<string[]> {
  const restore = await answerAtOnce();
  try {
    return await run(seed);
  } finally {
    restore();
  }
}

async function run(seed: number): Promise<string[]> {
  // The story has its own generator, so that a seed tells much the same one after the product has changed.
  const [random, timing] = [new Random(seed * 7919), new Random(seed * 104_729 + 1)];
  const events: string[] = [];
  const log = (event: string): void => void events.push(`${(time.now - began) / 1000} ${event}`);
  const host = new Host(new Random(seed * 31 + 2));
  const files = new UserFiles(new Random(seed * 131 + 3));
  const computer = new Computer(timing, host, files, log);
  const { time, disk } = computer;
  const began = time.now;
  const oracle = new Oracle(host, disk, files);
  const user = new User(new Random(seed * 1009 + 4), host, disk, files, oracle, log, seed % 7 >= 5);
  computer.answer = user.answer;

  let judged = 0;
  async function pass(ms: number, done = () => false): Promise<boolean> {
    const ended = await time.runUntil(() => {
      if (judged !== computer.writes) oracle.judgeStorage();
      judged = computer.writes;
      return Boolean(oracle.fault) || done();
    }, ms);
    oracle.judgeRows();
    if (oracle.fault) throw new Error(`Seed ${seed}: ${oracle.fault}\n${events.join('\n')}`);
    return ended;
  }

  /** Lets time pass until it is answered, or the page has crashed. */
  async function perform(action: User['act']): Promise<void> {
    await pass(HOUR_MS, () => Boolean(computer.app));
    const app = computer.app!;
    let answered = false;
    void action(app)
      .catch((error) => {
        const isExplained = error instanceof ProblemError && error.problem.kind !== 'internal';
        if (isExplained) log(`it is refused: ${error.problem.kind}`);
        else oracle.report(`a command broke: ${JSON.stringify(error.problem) ?? error.stack}`);
      })
      .finally(() => (answered = true));
    if (!(await pass(HOUR_MS, () => answered || computer.app !== app)))
      oracle.report('not at rest: a command was never answered');
    await pass(100);
  }

  const isCrawled = () =>
    [...disk.groups.values()].some(
      ({ kind, status }) => kind === 'site' && !['complete', 'saved'].includes(status.state),
    );
  computer.start();
  computer.crashChance = random.pick([0, 0.001, 0.005]);
  for (let step = 0; step < STEPS; step++) {
    if (random.chance(0.35)) log(`the host ${host.change()}`);
    if (random.chance(0.3)) {
      host.recover();
      log('the host is sound');
    } else if (random.chance(0.25)) log(`the host ${host.fail(isCrawled())}`);
    await perform((app) => user.act(app));
    await pass(random.pick([0, 300, 3000, 20_000]));
  }

  computer.crashChance = 0;
  host.recover();
  await pass(HOUR_MS);
  // A crash between Remove's pause and its record, or in Undo, leaves a row that says Paused.
  await perform(({ commands }) => commands.resume({ targets: 'all', only: 'paused' }));
  await pass(HOUR_MS);
  oracle.judgeRest();
  await perform(({ commands }) => commands.exportResults({ rows: user.rows() }));
  oracle.judgeResults(files.exported);
  await pass(0);
  return [...events, `${computer.wire.requests.length} requests, ${computer.writes} writes`];
}
