import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { packageFile } from '../../../../runtime/package-files.ts'
import { FEATURES, writeBlockFeatures } from './block-features.ts'
import { writeContextFeatures } from './context-features.ts'
import { type Forest, predict } from './forest.ts'
import type { Layout } from './layout.ts'
import { firstEstimate, type Lexicon, lookUp, scoreTokens, sigmoid } from './lexicon.ts'
import { writeSectionFeatures } from './section-features.ts'
import { TokenTable } from './token-table.ts'

/** The lexicon makes a first estimate, and the forest combines it with features of the page's structure. */
export interface ExtractionModel {
  lexicon: Lexicon
  forest: Forest
  /** A reusable feature buffer, large enough for a typical page. */
  scratch: Float32Array
}

export const MODEL_FILE = 'data/extract.bin.gz'

const SCRATCH_ROWS = 2048

/** Fills one row of `FEATURES` numbers for each block. */
export function writeFeatures(
  layout: Layout,
  lexicon: Lexicon,
  rows: Float32Array,
  offsets = lookUp(layout, lexicon.table),
): void {
  layout.kinds = scoreTokens(layout, offsets, lexicon.weights)
  writeBlockFeatures(layout, rows)
  const probabilities = firstEstimate(layout)
  writeContextFeatures(layout, probabilities, rows)
  writeSectionFeatures(layout, probabilities, rows)
}

/** The probability that each block is content. */
export function estimate(layout: Layout, { lexicon, forest, scratch }: ExtractionModel): number[] {
  const size = layout.items.length * FEATURES
  const rows = size <= scratch.length ? scratch : new Float32Array(size)
  writeFeatures(layout, lexicon, rows)
  return layout.items.map((_, row) => sigmoid(predict(forest, rows, row)))
}

/**
 * Reads a model file: gzip over a run of arrays, each after its length in bytes and padded to four. They are the
 * tokens, their weights, and the three arrays of the forest.
 */
export function readModel(path: string): ExtractionModel {
  const { buffer } = new Uint8Array(gunzipSync(readFileSync(path)))
  let at = 0
  const next = () => {
    const length = new DataView(buffer).getUint32(at, true)
    const start = at + 4
    at = start + Math.ceil(length / 4) * 4
    return buffer.slice(start, start + length)
  }
  const table = new TokenTable(new Int32Array(next()))
  const weights = new Int8Array(next())
  const forest = {
    features: new Uint8Array(next()),
    thresholds: new Float32Array(next()),
    leaves: new Float32Array(next()),
  }
  return { lexicon: { table, weights }, forest, scratch: new Float32Array(SCRATCH_ROWS * FEATURES) }
}

let shipped: ExtractionModel | undefined

export function shippedModel(): ExtractionModel {
  shipped ??= readModel(packageFile(MODEL_FILE))
  return shipped
}
