import { type Database, openDatabase } from '../../runtime/store/open-database.ts'
import { collectionFile } from './collection-file.ts'

/** The steps to each format version of a collection's file. A released step never changes. */
const MIGRATIONS = [
  `
  -- One row, for as long as the collection exists.
  CREATE TABLE collection (
    fingerprint TEXT NOT NULL, files INTEGER NOT NULL, passages INTEGER NOT NULL, indexed_at TEXT NOT NULL
  );
  CREATE TABLE roots (path TEXT PRIMARY KEY, label TEXT NOT NULL, device TEXT NOT NULL, is_file INTEGER NOT NULL);
  CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, name TEXT NOT NULL, stamp TEXT NOT NULL, hash TEXT NOT NULL
  );
  CREATE TABLE passages (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL, headings TEXT NOT NULL, page INTEGER, text TEXT NOT NULL, context TEXT
  );
  CREATE INDEX passages_of_file ON passages (file);
  -- The terms come ready-made, and the ascii tokenizer only splits them at the spaces.
  CREATE VIRTUAL TABLE terms USING fts5 (place, body, content = '', contentless_delete = 1, tokenize = 'ascii');
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab (terms, 'row');
  -- Counting a term in the vocabulary reads all its passages, so the long counts are made once.
  CREATE TABLE common_terms (term TEXT PRIMARY KEY, passages INTEGER NOT NULL) WITHOUT ROWID;
  `,
]

export const CLEAR = `
  DELETE FROM collection; DELETE FROM roots; DELETE FROM files; DELETE FROM passages; DELETE FROM common_terms;
  INSERT INTO terms (terms) VALUES ('delete-all')`

const FORMAT = { name: 'collection', applicationId: 0x444e_4443, migrations: MIGRATIONS }

/** Opens a collection's file, and makes it where there is none. */
export const openIndex = (dataDir: string, name: string): Promise<Database> =>
  openDatabase(collectionFile(dataDir, name), FORMAT)

export const rowOf = <Row>(db: Database, sql: string) => db.prepare(sql).get() as Row | undefined

export const rowsOf = <Row>(db: Database, sql: string) => db.prepare(sql).all() as Row[]
