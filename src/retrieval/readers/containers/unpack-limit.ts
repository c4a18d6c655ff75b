import { tooLarge } from '../read-errors.ts'

const MB = 1024 * 1024
export const MIN_UNPACK_LIMIT = 32 * MB
export const MAX_UNPACK_LIMIT = 256 * MB
/** Real documents shrink about 5 to 30 times, and a zip bomb 1,000 times. */
export const MAX_UNPACK_RATIO = 100

/** Counts the bytes that one file unpacks to, and throws once they are over its limit. */
export function createUnpackLimit(fileBytes: number) {
  const limit = Math.min(Math.max(fileBytes * MAX_UNPACK_RATIO, MIN_UNPACK_LIMIT), MAX_UNPACK_LIMIT)
  const exceeded = () => tooLarge(`It unpacks to over ${Math.floor(limit / MB)} MB of text.`)
  let left = limit
  return {
    exceeded,
    left: () => left,
    spend(bytes: number) {
      left -= bytes
      if (left < 0) throw exceeded()
    },
  }
}
