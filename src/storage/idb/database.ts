import { openDB, type IDBPDatabase } from 'idb';
import { ProblemError } from '../../model/problem';
import { DATABASE_NAME, MIGRATIONS, type Migration, type Schema } from './schema';

export type Connection = IDBPDatabase<Schema>;

/** A connection that reopens when the browser cuts it, and steps aside for a newer schema. */
export class Database {
  private opening?: Promise<Connection>;
  private hasOpened = false;

  /** `onOutdated` is called once a newer release has taken the database, or the browser has cleared it; nothing can be read after that. */
  constructor(
    private readonly onOutdated: () => void,
    private readonly migrations: readonly Migration[] = MIGRATIONS,
  ) {}

  /** `work` runs again if the connection was cut under it, so it must be one transaction or only read. */
  async use<T>(work: (db: Connection) => Promise<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      const opening = (this.opening ??= this.open());
      try {
        return await work(await opening);
      } catch (error) {
        if (!(error instanceof DOMException)) throw error;
        if (error.name === 'QuotaExceededError') throw new ProblemError({ kind: 'storage-full' });
        this.close(opening);
        if (error.name === 'VersionError') this.onOutdated();
        if (attempt === 2) throw new ProblemError({ kind: 'storage-failed', detail: error.message }, true);
      }
    }
  }

  private open(): Promise<Connection> {
    const opening: Promise<Connection> = openDB<Schema>(DATABASE_NAME, this.migrations.length, {
      upgrade: async (db, from, _to, transaction) => {
        // The abort also fails the opening, which is where it is reported.
        transaction.done.catch(() => undefined);
        if (this.hasOpened) {
          // It was cleared. A record written from memory would claim chunks that are gone.
          this.onOutdated();
          return transaction.abort();
        }
        try {
          for (const migrate of this.migrations.slice(from)) await migrate(db, transaction);
        } catch {
          transaction.abort();
        }
      },
      blocking: (_current, wanted) => {
        this.close(opening);
        if (wanted !== null) this.onOutdated();
      },
      terminated: () => this.close(opening),
    }).then((db) => {
      this.hasOpened = true;
      return db;
    });
    return opening;
  }

  private close(opening: Promise<Connection>): void {
    if (this.opening === opening) this.opening = undefined;
    opening.then(
      (db) => db.close(),
      () => undefined,
    );
  }
}
