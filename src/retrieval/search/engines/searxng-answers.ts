import { isObject, type JsonObject, objectIn, objectsIn } from '../../../core/json.ts'
import type { SearchResult } from '../engine.ts'
import { textOf } from '../read-results.ts'

/** This plugin answers "ip" and "user-agent" about whoever asks, which is the gateway and not the user. */
const SELF_INFO = /self_info/

/**
 * Puts SearXNG's direct answers (a conversion, a definition, the weather) before its results. An answer that names no
 * page is SearXNG's own work, and is credited to `ownPage`.
 */
export function withDirectAnswers(results: SearchResult[], answers: unknown, ownPage: string): SearchResult[] {
  if (!Array.isArray(answers) || answers.length === 0) return results
  const byUrl = new Map<string, string[]>()
  for (const given of answers) {
    // searx and older SearXNG give bare strings.
    const answer: JsonObject = isObject(given) ? given : { answer: given }
    const text = answerText(answer)
    if (!text || SELF_INFO.test(textOf(answer.engine))) continue
    const url = textOf(answer.url) || ownPage
    byUrl.set(url, [...(byUrl.get(url) ?? []), text])
  }
  const direct = [...byUrl].map(([url, texts]) => {
    const page = results.find((result) => result.url === url)
    return { title: 'Direct answer', ...page, url, snippet: textOf([...texts, page?.snippet]) }
  })
  return [...direct, ...results.filter(({ url }) => !byUrl.has(url))]
}

function answerText({ answer, translations, current }: JsonObject): string {
  const translated = objectsIn(translations).flatMap(({ text, definitions }) => [text, textOf(definitions)])
  return textOf([answer, ...translated, objectIn(current).summary])
}
