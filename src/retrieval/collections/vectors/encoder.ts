import type { Database } from '../../../runtime/store/open-database.ts'
import { normalized } from './quantize.ts'

export interface EmbeddingModel {
  /** The provider's name for it. */
  model: string
  embed(texts: readonly string[], signal: AbortSignal): Promise<Float32Array[]>
}

/** What tells one encoder from another, even where a server swaps the model behind a name. */
export interface EncoderIdentity {
  model: string
  /** The mean of its vectors for `SAMPLES`. */
  centre: number[]
}

/** A change here has every collection's vectors made again. */
const SAMPLES = [
  'The meeting was moved to Thursday.',
  'Copper conducts heat better than steel.',
  'Who won the final in 1998?',
  'Invoices are paid within thirty days.',
  'A fox crossed the frozen river.',
  'Restart the server after the update.',
  '된장찌개에는 두부를 넣는다.',
  '법원은 항소를 기각했다.',
  '그 화가는 어디에서 태어났나요?',
  '환자는 이틀 뒤에 퇴원했다.',
  '기차역까지 걸어서 십 분이다.',
  '학생들이 새 노래를 배웠다.',
]
const IDENTITY_MS = 60_000
/** Above the noise of batching and quantized weights, and far below the distance between two models. */
const MAX_CENTRE_DISTANCE = 0.05

export type Encoder = ReturnType<typeof createEncoder>

export function createEncoder({ model, embed }: EmbeddingModel) {
  let last: { identity: EncoderIdentity; at: number } | undefined
  return {
    embed,
    /** As it was last seen. This calls no server. */
    lastIdentity: () => last?.identity,
    async identify(signal: AbortSignal, maxAgeMs = IDENTITY_MS): Promise<EncoderIdentity> {
      if (last && Date.now() - last.at < maxAgeMs) return last.identity
      const vectors = (await embed(SAMPLES, signal)).map(normalized)
      const mean = (at: number) => vectors.reduce((sum, vector) => sum + (vector[at] ?? 0), 0) / vectors.length
      const centre = Array.from(vectors[0] ?? [], (_, at) => Number(mean(at).toFixed(5)))
      if (centre.length === 0 || !centre.every(Number.isFinite)) throw new Error('The model gave no usable vector.')
      last = { identity: { model, centre }, at: Date.now() }
      return last.identity
    },
  }
}

export const isSameEncoder = (a: EncoderIdentity | undefined, b: EncoderIdentity) =>
  a?.model === b.model &&
  a.centre.length === b.centre.length &&
  Math.hypot(...a.centre.map((value, at) => value - (b.centre[at] ?? 0))) < MAX_CENTRE_DISTANCE

/** The encoder that made the collection's vectors. */
export function storedEncoder(db: Database): EncoderIdentity | undefined {
  const row = db.prepare('SELECT model, centre FROM encoder').get() as { model: string; centre: string } | undefined
  return row && { model: row.model, centre: JSON.parse(row.centre) }
}
