export type Unread = ReturnType<typeof createUnread>

const MAX_NAMED = 20

/** Collects what a reader leaves out, for `FileContent.unread`. */
export function createUnread() {
  const counts = new Map<string, number>()
  const named = new Set<string>()
  return {
    /** `noun` is singular, and takes an "s". */
    count: (noun: string, by = 1) => void (by > 0 && counts.set(noun, (counts.get(noun) ?? 0) + by)),
    name: (part: string) => void named.add(part),
    list(): string[] {
      const counted = [...counts].map(([noun, count]) => `${count} ${noun}${count === 1 ? '' : 's'}`)
      const more = named.size > MAX_NAMED ? [`${named.size - MAX_NAMED} more such parts`] : []
      return [...[...named].slice(0, MAX_NAMED), ...more, ...counted]
    },
  }
}

/** The sentence for the model and the user. Undefined where all was read. */
export const describeUnread = (unread: readonly string[] = []) =>
  unread.length > 0 ? `Not read: ${unread.join('; ')}.` : undefined
