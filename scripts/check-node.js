// Runs before anything is installed or built. Vite needs `require()` of ES modules, which 21 and early 22 lack.
const [major, minor] = process.versions.node.split('.').map(Number);

if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
  console.error(
    `KeepBytes needs Node 20 from 20.19 on, or Node 22.12 or later. This is Node ${process.versions.node}.`,
  );
  process.exit(1);
}
