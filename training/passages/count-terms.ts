// npx tsx training/passages/count-terms.ts [PACK FOLDER]
// Writes the terms that are common in general English and Korean. Run train.ts after it.

import { openPack } from '../../bench/passages/pack.ts'
import { termsOf } from '../../src/evidence/terms.ts'
import { save } from '../save.ts'

/** Text on many subjects, and which of its terms to count. */
const CORPORA = [
  { sets: ['nq', 'wice'], term: /^[a-z]+$|^\d{1,2}$/ },
  { sets: ['tydi-ko'], term: /^[가-힣]+$/ },
]
/** Only the start of a document counts, so that long ones do not make every word look common. */
const COUNTED_CHARACTERS = 1000
const RAREST_LEVEL = 7

const { cases } = await openPack(process.argv[2])
/** Level n holds the terms that are in about one document of 2 to the power n. */
const levels: string[][] = Array.from({ length: RAREST_LEVEL + 1 }, () => [])
for (const { sets, term: counted } of CORPORA) {
  const texts = new Set(
    cases.filter(({ set }) => sets.includes(set)).flatMap(({ documents }) => documents.map(({ text }) => text)),
  )
  const holders = new Map<string, number>()
  for (const text of texts) {
    for (const term of new Set(termsOf(text.slice(0, COUNTED_CHARACTERS))))
      holders.set(term, (holders.get(term) ?? 0) + 1)
  }
  for (const [term, count] of holders)
    if (counted.test(term)) levels[Math.round(Math.log2(texts.size / count))]?.push(term)
}
save(
  'src/evidence/passages/common-terms.json',
  levels.map((terms) => terms.sort().join(' ')),
)
