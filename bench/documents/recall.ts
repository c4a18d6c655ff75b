import { percent } from '../report.ts'
import { fileNameOf } from './corpus.ts'

export const RECALL_COLUMNS = [
  '',
  'language',
  'document first',
  'in 5 passages',
  'in 10 passages',
  'answer in 500 tokens',
  'in 1,500 tokens',
]

export function recallRows({ cases, BUDGET, charge, scoreEvidence }, pool, name: string, answers) {
  return [...new Set<'en' | 'ko'>(cases.map(({ lang }) => lang))].sort().map((lang) => {
    const asked = cases.flatMap((one, at) => {
      const gold = `pool/${fileNameOf(pool.get(one.documents[one.goldDocument].text).id)}`
      return one.lang === lang ? [{ one, gold, hits: answers[at].value }] : []
    })
    const documentIn = (top: number) =>
      asked.filter(({ gold, hits }) => hits.slice(0, top).some(({ file }) => file === gold)).length / asked.length
    const answerIn = (budget: number) => {
      const predictions = asked.map(({ one, gold, hits }) => {
        let left = BUDGET[budget][lang]
        const fitting = hits.filter(({ text }) => {
          left -= charge(text, lang)
          return left >= 0
        })
        // Passages of other documents use up the budget, but the scorer knows only the case's own documents.
        return { id: one.id, passages: fitting.filter(({ file }) => file === gold).map(({ text }) => text) }
      })
      return scoreEvidence(
        asked.map(({ one }) => one),
        predictions,
        budget,
      ).all.recall
    }
    return [name, lang, ...[documentIn(1), documentIn(5), documentIn(10), answerIn(500), answerIn(1500)].map(percent)]
  })
}
