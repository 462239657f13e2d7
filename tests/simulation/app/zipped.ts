import { crc32 } from 'node:zlib';

/** An uncompressed ZIP. */
export function zipped(files: ReadonlyMap<string, Buffer>): Buffer {
  const [members, directory]: [Buffer[], Buffer[]] = [[], []];
  const sizeOf = (parts: Buffer[]) => parts.reduce((sum, { length }) => sum + length, 0);
  for (const [path, bytes] of files) {
    const [local, central, name] = [Buffer.alloc(30), Buffer.alloc(46), Buffer.from(path)];
    local.writeUInt32LE(0x04034b50);
    local.writeUInt32LE(crc32(bytes), 14);
    for (const at of [18, 22]) local.writeUInt32LE(bytes.length, at);
    local.writeUInt16LE(name.length, 26);
    central.writeUInt32LE(0x02014b50);
    local.copy(central, 6, 4);
    central.writeUInt32LE(sizeOf(members), 42);
    members.push(local, name, bytes);
    directory.push(central, name);
  }
  const end = Buffer.alloc(22);
  end.writeUInt32LE(0x06054b50);
  for (const at of [8, 10]) end.writeUInt16LE(files.size, at);
  end.writeUInt32LE(sizeOf(directory), 12);
  end.writeUInt32LE(sizeOf(members), 16);
  return Buffer.concat([...members, ...directory, end]);
}
