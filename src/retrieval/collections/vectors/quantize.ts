export function normalized(vector: ArrayLike<number>): Float32Array {
  const values = Float32Array.from(vector)
  const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0))
  return length > 0 ? values.map((value) => value / length) : values
}

/** Some models put all texts in one narrow cone. Without its centre, signs carry meaning and cosines are alike across models. */
export const centred = (vector: Float32Array, centre: readonly number[]) =>
  normalized(normalized(vector).map((value, at) => value - (centre[at] ?? 0)))

/** Binary quantization: one bit for each dimension. */
export function signsOf(vector: Float32Array): Int32Array {
  const words = new Int32Array(Math.ceil(vector.length / 32))
  vector.forEach((value, at) => {
    if (value > 0) words[at >> 5] = (words[at >> 5] ?? 0) | (1 << (at & 31))
  })
  return words
}

/** Scalar quantization. The scale is not kept, since a cosine does not need it. */
export function bytesOf(vector: Float32Array): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1
  return Int8Array.from(vector, (value) => Math.round((127 * value) / largest))
}

/** `query` has length 1. */
export function cosine(query: Float32Array, bytes: Int8Array): number {
  let product = 0
  let squares = 0
  for (let at = 0; at < query.length; at++) {
    const value = bytes[at] ?? 0
    product += value * (query[at] ?? 0)
    squares += value * value
  }
  return squares > 0 ? product / Math.sqrt(squares) : 0
}

/** The Hamming distance between `query` and the signs that start at `start`. Bits are counted in parallel, with no loop. */
export function hamming(query: Int32Array, signs: Int32Array, start: number): number {
  let distance = 0
  for (let at = 0; at < query.length; at++) {
    let bits = (query[at] ?? 0) ^ (signs[start + at] ?? 0)
    bits -= (bits >>> 1) & 0x5555_5555
    bits = (bits & 0x3333_3333) + ((bits >>> 2) & 0x3333_3333)
    distance += Math.imul((bits + (bits >>> 4)) & 0x0f0f_0f0f, 0x0101_0101) >>> 24
  }
  return distance
}

// Many blobs are read faster as one text in hex than as rows.
export const toHex = ({ buffer }: Int8Array | Int32Array) => Buffer.from(buffer).toString('hex')
export const fromHex = (hex: string | null) => new Uint8Array(Buffer.from(hex ?? '', 'hex')).buffer
