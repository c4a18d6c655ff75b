export const MEGABYTE = 1024 * 1024

export const CACHE_BYTES_IN_MEMORY = 64 * MEGABYTE
/** The entries that may not go to the store, as with `store: false`. */
export const UNSHARED_CACHE_BYTES = 16 * MEGABYTE
export const TURN_BYTES_IN_MEMORY = 128 * MEGABYTE
/** Turns that no store has: those of `store: false`, and those that the store did not take. */
export const UNSTORED_TURN_BYTES = 64 * MEGABYTE
/** In SQLite or Redis. */
export const CACHE_BYTES_IN_STORE = 256 * MEGABYTE
/** A larger value is cached in this process only: turning it into JSON and writing it would hold up other requests. */
export const MAX_SHARED_VALUE_BYTES = MEGABYTE / 2
/** How often expired entries are removed. Until then they are only unreadable. */
export const SWEEP_EVERY_MS = 60_000
export const ENTRY_OVERHEAD_BYTES = 200
/** The usual size of the write that tests a store. */
export const PROBE_BYTES = 1024
