import MiniSearch from 'minisearch'
import type { Case, Pack } from './pack.ts'
import type { Selector } from './recall.ts'

/** About 125 tokens. */
const CHUNK_CHARACTERS = { en: 560, ko: 200 }

function takeWhileAffordable(texts: string[], lang: Case['lang'], maxCharacters: number, { charge }: Pack): string[] {
  let left = maxCharacters
  return texts.filter((text) => {
    if (charge(text, lang) > left) return false
    left -= charge(text, lang)
    return true
  })
}

export const topOfEachPage =
  (pack: Pack): Selector =>
  ({ documents, lang }, maxCharacters) => {
    const share = Math.max(pack.charge('', lang), Math.floor(maxCharacters / documents.length))
    return takeWhileAffordable(
      documents.map(({ text }) => text.slice(0, share)),
      lang,
      maxCharacters,
      pack,
    )
  }

/** MiniSearch with its defaults, over chunks of a fixed size that end at a space. */
export const miniSearch =
  (pack: Pack): Selector =>
  ({ query, documents, lang }, maxCharacters) => {
    const chunk = new RegExp(`\\S[^]{0,${CHUNK_CHARACTERS[lang] - 1}}(?!\\S)`, 'g')
    const chunks = documents.flatMap(({ text }) => text.match(chunk) ?? [])
    const index = new MiniSearch({ fields: ['text'] })
    index.addAll(chunks.map((text, id) => ({ id, text })))
    return takeWhileAffordable(
      index.search(query).map(({ id }) => chunks[id]),
      lang,
      maxCharacters,
      pack,
    )
  }
