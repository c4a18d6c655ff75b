import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { DoornoteError } from '../../../core/error.ts'
import { cutToTokens } from '../../../evidence/estimate-tokens.ts'
import { type Database, transact } from '../../../runtime/store/open-database.ts'
import { openIndex, preparePassages, prepareState } from '../schema.ts'
import type { StoredPassage } from '../stored-passage.ts'
import { type Encoder, type EncoderIdentity, isSameEncoder, storedEncoder } from './encoder.ts'
import { bytesOf, centred, signsOf, toHex } from './quantize.ts'

/** Small, so that a query to the same server does not wait long behind a batch. */
const BATCH = 16
const MAX_LOCATION_TOKENS = 40
const MIN_CUT_CHARACTERS = 64

const textToEmbed = ({ file, headings, context, text }: StoredPassage) => {
  const title = headings.join(' > ') || file.replace(/^.*\/|\.\w+$/g, '')
  return [...[title, context ?? ''].map((line) => cutToTokens(line, MAX_LOCATION_TOKENS)), text]
    .filter(Boolean)
    .join('\n')
}

const countVectors = (db: Database) => (db.prepare('SELECT count(*) AS n FROM vectors').get() as { n: number }).n

/** Whether `fillVectors` may have work. It calls no server. */
export function lacksVectors(db: Database, identity: EncoderIdentity | undefined): boolean {
  const passages = prepareState(db)()?.passages ?? 0
  return passages > 0 && (!identity || !isSameEncoder(storedEncoder(db), identity) || countVectors(db) < passages)
}

/** Servers refuse a text that is too long for their model. Such a text is found by halving the batch, and is cut. */
async function embedOrCut(encoder: Encoder, texts: readonly string[], signal: AbortSignal): Promise<Float32Array[]> {
  try {
    return await encoder.embed(texts, signal)
  } catch (error) {
    const [text = ''] = texts
    const isBusy = error instanceof DoornoteError && error.status === 429
    if (isBusy || (texts.length === 1 && text.length < MIN_CUT_CHARACTERS)) throw error
    // If the server is down, this fails too.
    await encoder.identify(signal, 0)
    if (texts.length === 1) return embedOrCut(encoder, [text.slice(0, text.length / 2).toWellFormed()], signal)
    const half = texts.length >> 1
    const first = await embedOrCut(encoder, texts.slice(0, half), signal)
    return [...first, ...(await embedOrCut(encoder, texts.slice(half), signal))]
  }
}

/** Drops the vectors of any other encoder. Gives the identity that the collection's vectors are stored under. */
function adopt(db: Database, identity: EncoderIdentity): EncoderIdentity {
  const stored = storedEncoder(db)
  if (stored && isSameEncoder(stored, identity)) return stored
  db.exec('DELETE FROM vectors; DELETE FROM encoder')
  db.prepare('INSERT INTO encoder VALUES (?, ?)').run(identity.model, JSON.stringify(identity.centre))
  return identity
}

export interface FillOptions {
  dataDir: string
  collection: string
  encoder: Encoder
  signal: AbortSignal
  onProgress?: ((progress: { step: 'embedding'; done: number; total: number }) => void) | undefined
}

/** Gives a vector to each passage that has none. Each batch is committed by itself, so a later call goes on from there. */
export async function fillVectors({ dataDir, collection, encoder, signal, onProgress }: FillOptions): Promise<void> {
  const identity = await encoder.identify(signal, 0)
  const db = await openIndex(dataDir, collection)
  try {
    const stored = await transact(db, () => adopt(db, identity))
    const { centre } = stored
    const lacking = preparePassages(
      db,
      `SELECT id FROM passages p WHERE id > ? AND NOT EXISTS (SELECT 1 FROM vectors WHERE passage = p.id) ORDER BY id LIMIT ${BATCH}`,
    )
    // An index run may have given the passage's id to another text meanwhile.
    const insert = db.prepare(`INSERT OR IGNORE INTO vectors (passage, signs, bytes)
      SELECT id, unhex(?), unhex(?) FROM passages WHERE id = ? AND text = ?`)
    const total = prepareState(db)()?.passages ?? 0
    let done = countVectors(db)
    for (let batch = lacking(0); batch.length > 0; batch = lacking(Math.max(...batch.map(({ id }) => id)))) {
      signal.throwIfAborted()
      onProgress?.({ step: 'embedding', done: Math.min(done, total - 1), total })
      const vectors = await embedOrCut(encoder, batch.map(textToEmbed), signal)
      const isUnchanged = isSameEncoder(stored, await encoder.identify(signal))
      await transact(db, () => {
        if (
          !isUnchanged ||
          !isSameEncoder(storedEncoder(db), stored) ||
          vectors.some(({ length }) => length !== centre.length)
        )
          throw new Error('The embeddings model changed while vectors were being made.')
        batch.forEach(({ id, text }, at) => {
          const vector = centred(vectors[at] ?? new Float32Array(), centre)
          insert.run(toHex(signsOf(vector)), toHex(bytesOf(vector)), id, text)
        })
      })
      done += batch.length
      await yieldToEventLoop()
    }
  } finally {
    db.close()
  }
}
