// Runs the seeds `FROM` to `FROM + COUNT`, and prints each that breaks an invariant: the first with its whole story.
// With the name of a guard it runs without that one, which finds seeds for guards.ts.
import { bundleAppSimulation } from '../bundle';
import { GUARDS } from './guards';

const [from, count, guard] = process.argv.slice(2);
const { simulate } = await bundleAppSimulation(guard ? GUARDS[guard]! : undefined);
let failures = 0;
for (let seed = Number(from); seed < Number(from) + Number(count); seed++)
  await simulate(seed).catch(({ message }: Error) =>
    console.log(failures++ ? message.split('\n')[0] : message),
  );
console.log(`${Number(count) - failures} of ${count} seeds keep every invariant`);
process.exitCode = failures ? 1 : 0;
