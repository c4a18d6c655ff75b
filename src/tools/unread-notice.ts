import type { Source } from '../core/source.ts'
import { withoutFragment } from '../core/without-fragment.ts'
import { describeUnread } from '../retrieval/readers/document/unread.ts'
import type { Candidate } from './select-sources.ts'

/** The notice is outside the sources' budget of tokens, so it is kept short. */
const MAX_FILES = 3
const MAX_LENGTH = 160

/** Names what was left out of the files that `sources` come from, once for each file. */
export function unreadNotice(sources: readonly Source[], found: readonly Pick<Candidate, 'url' | 'unread'>[]): string {
  const byFile = new Map<string, string>()
  for (const { number, url } of sources) {
    const file = withoutFragment(url)
    const sentence = describeUnread(found.find((one) => one.url === url)?.unread)
      ?.slice(0, MAX_LENGTH)
      .toWellFormed()
    if (sentence && !byFile.has(file)) byFile.set(file, `The file of source ${number} is partly read. ${sentence}`)
  }
  return [...byFile.values()].slice(0, MAX_FILES).join(' ')
}
