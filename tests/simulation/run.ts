// Runs the seeds `FROM` to `FROM + COUNT`, and prints how they ended.
import { bundleSimulation } from './bundle';

const [from, count] = process.argv.slice(2).map(Number);
console.log(JSON.stringify(await (await bundleSimulation()).simulateMany(from!, count!)));
