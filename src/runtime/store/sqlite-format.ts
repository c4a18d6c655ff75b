import type { DatabaseFormat } from './open-database.ts'

/** Every `expires` is in milliseconds since 1970. Long values come last, so that reading a row's head skips them. */
export const STORE_FORMAT: DatabaseFormat = {
  name: 'store',
  applicationId: 0x444e5354,
  migrations: [
    `CREATE TABLE turns (key TEXT PRIMARY KEY, expires INTEGER NOT NULL, value TEXT NOT NULL);
     CREATE INDEX turns_by_expiry ON turns (expires);

     CREATE TABLE counters (key TEXT PRIMARY KEY, expires INTEGER NOT NULL, value INTEGER NOT NULL) WITHOUT ROWID;
     CREATE INDEX counters_by_expiry ON counters (expires);

     CREATE TABLE cache (key TEXT PRIMARY KEY, expires INTEGER NOT NULL, bytes INTEGER NOT NULL, value TEXT NOT NULL);
     CREATE INDEX cache_by_expiry ON cache (expires);
     CREATE TABLE cache_size (bytes INTEGER NOT NULL);
     INSERT INTO cache_size VALUES (0);
     CREATE TRIGGER cache_grows AFTER INSERT ON cache BEGIN UPDATE cache_size SET bytes = bytes + new.bytes; END;
     CREATE TRIGGER cache_shrinks AFTER DELETE ON cache BEGIN UPDATE cache_size SET bytes = bytes - old.bytes; END;`,
  ],
}
