import { createHash } from 'node:crypto'
import { termsOf } from '../../evidence/terms.ts'
import type { StoredPassage } from './stored-passage.ts'

/** Raise this when `termsOf` changes in a way that `SAMPLE` does not show. */
const TERMS_VERSION = 2

const SAMPLE = `The employees' generously running policies weren't e-mailed: naïve Café Straße İstanbul ＡＢＣ１２ ﬁle soft\u00adhyphen
  1,000.50 3.14 v2.1 2024-03-05 10km Q3 HR-4471 snake_case camelCase C++ C# U.S. AT&T a@b.co 50% $5 children went
  서울특별시에서는 휴가를 3일간 API를 집 ㄱㄴ ${'한글'.normalize('NFD')} 東京都の天気 カタカナ 𠮷 ภาษาไทย Привет Ελλάδα العربية हिन्दी 🙂`

/** Identifies the tokenizer. An index records it, and is rebuilt when it changes. */
export const termsFingerprint = () =>
  `${TERMS_VERSION}:${createHash('sha256').update(termsOf(SAMPLE).join(' ')).digest('hex').slice(0, 16)}`

/** The terms of a passage's file name and folder, headings and table header. They fill the `place` column. */
export function locationTermsOf({ file, headings, context }: StoredPassage) {
  const name = file
    .replace(/\.\w+$/, '')
    .split('/')
    .slice(-2)
  return [...new Set(termsOf([...name, ...headings, context].join(' ')))]
}
