import { type Database, openDatabase } from '../../runtime/store/open-database.ts'
import { collectionFile } from './collection-file.ts'
import type { StoredPassage } from './stored-passage.ts'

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
  `
  -- JSON: the slide, or the sheet and row.
  ALTER TABLE passages ADD COLUMN place TEXT;
  ALTER TABLE files ADD COLUMN read_at TEXT;
  ALTER TABLE files ADD COLUMN read_ms INTEGER;
  -- JSON: the parts that the reader left out.
  ALTER TABLE files ADD COLUMN unread TEXT NOT NULL DEFAULT '[]';
  CREATE TABLE skipped_files (path TEXT PRIMARY KEY, reason TEXT NOT NULL, tried_at TEXT NOT NULL);
  -- The readers have changed, so the next run reads each file again. Until then its text is searched as it is.
  UPDATE files SET stamp = '', hash = '';
  `,
  `
  -- The white space between a passage and the one before it. Null at the start of a section.
  ALTER TABLE passages ADD COLUMN gap TEXT;
  CREATE INDEX files_by_name ON files (name);
  -- One row, for the model that made the vectors. \`centre\` is JSON.
  CREATE TABLE encoder (model TEXT NOT NULL, centre TEXT NOT NULL);
  -- A passage's id may be used again, and a vector's never is. \`bytes\` has an int8 for each dimension, \`signs\` a bit.
  CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT, passage INTEGER NOT NULL UNIQUE, signs BLOB NOT NULL, bytes BLOB NOT NULL
  );
  `,
  `
  -- Whether \`doornote index\` was given the path. Any other root is there because a config lists it.
  ALTER TABLE roots ADD COLUMN is_manual INTEGER NOT NULL DEFAULT 1;
  -- The entries of \`paths\` that were indexed, each with the config file that listed it last and when that was read.
  CREATE TABLE listed_paths (
    path TEXT NOT NULL, root TEXT NOT NULL, config TEXT NOT NULL, loaded_at INTEGER NOT NULL, PRIMARY KEY (path, root)
  );
  `,
]

export const CLEAR = `
  DELETE FROM collection; DELETE FROM roots; DELETE FROM files; DELETE FROM passages; DELETE FROM common_terms;
  DELETE FROM vectors; DELETE FROM encoder; DELETE FROM skipped_files; DELETE FROM listed_paths;
  INSERT INTO terms (terms) VALUES ('delete-all')`

const FORMAT = { name: 'collection', applicationId: 0x444e_4443, migrations: MIGRATIONS }

export const openIndex = (dataDir: string, name: string): Promise<Database> =>
  openDatabase(collectionFile(dataDir, name), FORMAT)

export const rowsOf = <Row>(db: Database, sql: string) => db.prepare(sql).all() as Row[]

/** Prepares a read of the collection's one row. There is none before the first index run, or after a removal. */
export function prepareState(db: Database) {
  const statement = db.prepare('SELECT fingerprint, files, passages, indexed_at AS indexedAt FROM collection')
  return () =>
    statement.get() as { fingerprint: string; files: number; passages: number; indexedAt: string } | undefined
}

/** Prepares a read of the passages whose `id` the query `ids` selects. One JSON value is faster to fetch than many rows. */
export function preparePassages(db: Database, ids: string) {
  const statement = db.prepare(
    `SELECT json_group_array(json_object(
      'id', p.id, 'file', f.name, 'path', f.path, 'headings', json(p.headings), 'page', p.page, 'text', p.text, 'context', p.context,
      'place', json(p.place), 'unread', json(f.unread), 'gap', p.gap
    )) AS rows FROM (${ids}) selected JOIN passages p ON p.id = selected.id JOIN files f ON f.id = p.file`,
  )
  return (...values: (string | number)[]): StoredPassage[] =>
    JSON.parse((statement.get(...values) as { rows: string }).rows)
}
