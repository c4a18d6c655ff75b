import type { DatabaseFormat } from './open-database.ts'

/** Every `expires` is in milliseconds since 1970. Long values come last, so that reading a row's head skips them. */
export const STORE_FORMAT: DatabaseFormat = {
  name: 'store',
  applicationId: 0x444e5354,
  vacuumsAfterMigration: true,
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

    // Version 1 did not record a turn's owner, so its turns count against no key until they are rewritten.
    `ALTER TABLE turns RENAME TO turns_1;
     CREATE TABLE turns (
       key TEXT PRIMARY KEY, expires INTEGER NOT NULL, owner TEXT NOT NULL, bytes INTEGER NOT NULL,
       padding BLOB NOT NULL, value TEXT NOT NULL
     );
     INSERT INTO turns SELECT key, expires, '', 0, zeroblob(iif(length(value) > 100, 4061, 0)), value FROM turns_1;
     DROP TABLE turns_1;
     CREATE INDEX turns_by_expiry ON turns (expires);
     CREATE TABLE owners (owner TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;
     CREATE TRIGGER owner_grows AFTER INSERT ON turns BEGIN
       INSERT INTO owners VALUES (new.owner, new.bytes) ON CONFLICT DO UPDATE SET bytes = bytes + new.bytes;
     END;
     CREATE TRIGGER owner_shrinks AFTER DELETE ON turns BEGIN
       UPDATE owners SET bytes = bytes - old.bytes WHERE owner = old.owner;
     END;`,
  ],
}
